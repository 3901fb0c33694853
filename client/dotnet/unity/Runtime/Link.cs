// How the session is doing. Tests/HeaderCheck.cs checks that these structs match tickwright.h.

using System.Runtime.InteropServices;

namespace Tickwright
{
    /// <summary>How the link is doing.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public readonly struct Link
    {
        /// <summary>The tick of the newest snapshot.</summary>
        public readonly ulong Tick;
        /// <summary>For how many ticks a snapshot has come.</summary>
        public readonly ulong SnapshotCount;
        /// <summary>How many snapshots have moved the prediction.</summary>
        public readonly ulong CorrectionCount;
        /// <summary>How far the last of them did.</summary>
        public readonly float LatestCorrectionM;
        /// <summary>The furthest that one did.</summary>
        public readonly float LargestCorrectionM;
        /// <summary>What the last is put down to.</summary>
        public readonly Surprise LatestCorrectionCause;
        /// <summary>
        /// Smoothed, and without the time that the server held each packet. 0 until it has been measured.
        /// </summary>
        public readonly float RoundTripMs;
        /// <summary>How far behind the newest snapshot other units are drawn.</summary>
        public readonly float InterpolationDelayMs;
        /// <summary>How fast the game is running: 1, unless the console has slowed or paused it.</summary>
        public readonly float Pace;
        /// <summary>Ticks a second. 0 until the tables have come.</summary>
        public readonly uint TickHz;
        /// <summary>
        /// 0 until the tables and maps have come. It rises with each reload, after which to read them again.
        /// </summary>
        public readonly uint Edition;
        /// <summary>The kind of socket that is in use, or is being tried.</summary>
        public readonly Transport Transport;
    }
}
