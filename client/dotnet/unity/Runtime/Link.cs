// How the session is doing. These mirror tickwright.h, and Tests/HeaderCheck.cs holds them to it.

using System.Runtime.InteropServices;

namespace Tickwright
{
    /// <summary>Why a call failed.</summary>
    public enum Failure
    {
        /// <summary>
        /// What was asked for is not there just now, such as a unit that is out of view. Expect it in ordinary play.
        /// </summary>
        Absent = -1,
        /// <summary>The client was never opened, or has left.</summary>
        BadHandle = -2,
        /// <summary>
        /// A pointer is null, text is not UTF-8, a number is out of range, or the game has nothing of that name.
        /// </summary>
        BadArgument = -3,
        /// <summary>The server refused the login or ended the session. The message is for the player.</summary>
        Refused = -4,
        /// <summary>The server could not be reached, or stopped answering.</summary>
        Unreachable = -5,
        /// <summary>A token, or something from the server, makes no sense.</summary>
        Unreadable = -6,
        /// <summary>The library has failed. All that can be done with that client is to leave.</summary>
        Internal = -7,
    }

    /// <summary>How far a client has got.</summary>
    public enum ConnectionState
    {
        /// <summary>The player is on the way into the world.</summary>
        Joining,
        /// <summary>The player has a unit, and inputs move it.</summary>
        Playing,
        /// <summary>It has lost touch with the server, and is getting back in by itself.</summary>
        Reconnecting,
    }

    /// <summary>What carries the game's datagrams.</summary>
    public enum Transport
    {
        /// <summary>UDP, or WebSocket if that gets no answer.</summary>
        Any,
        /// <summary>The better one: a lost packet holds up no other.</summary>
        Udp,
        /// <summary>For browsers, and networks that block UDP.</summary>
        WebSocket,
    }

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

    /// <summary>What a correction is put down to.</summary>
    public enum Surprise
    {
        /// <summary>A body did not go on as it had been going, or was not there to be seen.</summary>
        Bodies,
        /// <summary>A flight was refused, or did not start or end where it was expected to.</summary>
        Flight,
        /// <summary>
        /// Something that was done to the unit started at its deadline, or a cast that slows it was refused.
        /// </summary>
        Effect,
        /// <summary>The server gave up waiting for inputs.</summary>
        LostInputs,
    }
}
