// Tests/HeaderCheck.cs checks that this struct matches tickwright.h.

using System.Runtime.InteropServices;

namespace Tickwright
{
    /// <summary>Statistics of the connection, such as round trip and corrections.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public readonly struct Link
    {
        /// <summary>The tick of the newest snapshot.</summary>
        public readonly ulong Tick;
        /// <summary>The number of ticks for which a snapshot has arrived.</summary>
        public readonly ulong SnapshotCount;
        /// <summary>How many snapshots have moved the prediction.</summary>
        public readonly ulong CorrectionCount;
        /// <summary>The distance of the latest correction.</summary>
        public readonly float LatestCorrectionM;
        /// <summary>The distance of the largest correction.</summary>
        public readonly float LargestCorrectionM;
        /// <summary>The likely cause of the latest correction.</summary>
        public readonly Surprise LatestCorrectionCause;
        /// <summary>
        /// The smoothed round trip, without the time that the server held each packet. 0 until it has been measured.
        /// </summary>
        public readonly float RoundTripMs;
        /// <summary>How far behind the newest snapshot other units are drawn.</summary>
        public readonly float InterpolationDelayMs;
        /// <summary>How fast the game is running: 1, unless the console has slowed or paused it.</summary>
        public readonly float Pace;
        /// <summary>Ticks a second. 0 until the tables have arrived.</summary>
        public readonly uint TickHz;
        /// <summary>
        /// 0 until the tables and maps have arrived. It rises with each reload. Read them again when it changes.
        /// </summary>
        public readonly uint Edition;
        /// <summary>The kind of socket that is in use, or is being tried.</summary>
        public readonly Transport Transport;
    }
}
