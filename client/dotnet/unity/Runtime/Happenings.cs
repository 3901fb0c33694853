// The details of events. These mirror tickwright.h, and Tests/HeaderCheck.cs holds them to it.

using System.Runtime.InteropServices;

namespace Tickwright
{
    /// <summary>
    /// What an event tells, and so which of its properties to read. Paths are for <c>Connection.About</c>.
    /// </summary>
    public enum EventKind
    {
        /// <summary><c>Unit</c> came into view. The player's own is the first.</summary>
        Entered,
        /// <summary><c>Unit</c> went out of view, or out of the world.</summary>
        Left,
        /// <summary>
        /// The player is in another space, or on a changed map. Every unit has left, and their ids mean nothing here.
        /// </summary>
        ChangedSpace,
        /// <summary>
        /// The player's own unit is now <c>Unit</c>: they have taken its reins, or have their own back.
        /// </summary>
        TookOver,
        /// <summary>
        /// The client fell too far behind, and missed some events. The state of units is still right.
        /// </summary>
        Resynchronised,
        /// <summary><c>Unit</c> joined the world, or came back to life.</summary>
        Arrived,
        /// <summary><c>Cast</c>: a unit's cast has entered a phase.</summary>
        Cast,
        /// <summary><c>CastRefused</c>: the player's cast did not happen.</summary>
        CastRefused,
        /// <summary><c>Effect</c>: a row of the <c>effects</c> table, to draw.</summary>
        Effect,
        /// <summary><c>Hit</c>: damage or healing.</summary>
        Hit,
        /// <summary><c>Impact</c>: an aimed projectile has ended early.</summary>
        Impact,
        /// <summary><c>Death</c>: a unit has died.</summary>
        Died,
        /// <summary><c>LevelUp</c>: a unit has reached a higher level.</summary>
        LevelledUp,
        /// <summary>
        /// Something was said on <c>Channel</c>. The paths are "Chat.from", "Chat.text" and, for a group,
        /// "Chat.channel.group".
        /// </summary>
        Chat,
        /// <summary>The character at the path "Invited" asks the player into their party.</summary>
        Invited,
        /// <summary>The player's party has changed.</summary>
        Party,
        /// <summary>A request was not granted, or a portal not taken. The path "Refused" says why.</summary>
        Refused,
        /// <summary>The player has not been let in yet. The path "Waiting" says why.</summary>
        Waiting,
        /// <summary>
        /// One of the game's own events. <c>Subject.Name</c> gives its type, with which its paths begin.
        /// </summary>
        Custom,
    }

    /// <summary>A unit's cast has entered a phase. The skill's row has its "animation".</summary>
    [StructLayout(LayoutKind.Sequential)]
    public readonly struct Cast
    {
        /// <summary>The caster.</summary>
        public readonly ulong Unit;
        /// <summary>The unit that it is aimed at, or 0.</summary>
        public readonly ulong Target;
        /// <summary>What it is casting.</summary>
        public readonly int Skill;
        /// <summary>The phase.</summary>
        public readonly Phase Phase;
        /// <summary>How long the phase is to take.</summary>
        public readonly uint DurationMs;
    }

    /// <summary>A part of a cast.</summary>
    public enum Phase
    {
        /// <summary>From the press to the release.</summary>
        WindUp,
        /// <summary>The instant at which it is paid for and takes effect.</summary>
        Release,
        /// <summary>It is kept up, and takes effect again and again.</summary>
        Channel,
        /// <summary>It is over, but the caster is still busy.</summary>
        Recovery,
        /// <summary>It was cancelled, interrupted or refused part of the way through.</summary>
        Stopped,
    }

    /// <summary>The player's cast did not happen.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public readonly struct CastRefused
    {
        /// <summary>The skill.</summary>
        public readonly int Skill;
        /// <summary>Why not.</summary>
        public readonly Refusal Why;
    }

#pragma warning disable CS1591 // The names say it.
    /// <summary>Why a cast did not happen. <c>ToText</c> puts it in words.</summary>
    public enum Refusal
    {
        NotKnown,
        Dead,
        Disabled,
        Rooted,
        Busy,
        Cooldown,
        Mana,
        NoTarget,
        WrongTeam,
        OutOfRange,
        NoLineOfSight,
        Locked,
    }
#pragma warning restore CS1591

    /// <summary>
    /// An effect, with all that it takes to draw it. Damage or healing without an area is told by its hit alone.
    /// </summary>
    [StructLayout(LayoutKind.Sequential)]
    public readonly struct Effect
    {
        /// <summary>Whose it is.</summary>
        public readonly ulong Caster;
        /// <summary>The unit that it is on, that it homes on, or that it summoned; or 0.</summary>
        public readonly ulong Target;
        /// <summary>What it does.</summary>
        public readonly EffectKind Kind;
        /// <summary>Its group in the <c>effects</c> table.</summary>
        public readonly int Group;
        /// <summary>
        /// Its place in the group, from 0. The group's path "rows.0.client.NAME" is a column of the first.
        /// </summary>
        public readonly uint Row;
        /// <summary>The centre of a circle or wall, or where a cone, line, projectile or flight starts.</summary>
        public readonly Vec2 PlaceM;
        /// <summary>The way that it points, of length 1; or zero.</summary>
        public readonly Vec2 Direction;
        /// <summary>Where a flight or an aimed projectile is to end.</summary>
        public readonly Vec2 EndM;
        /// <summary>Its shape.</summary>
        public readonly Area Area;
        /// <summary>The radius of a circle or cone, or the length of a line.</summary>
        public readonly float ReachM;
        /// <summary>Of a line.</summary>
        public readonly float WidthM;
        /// <summary>Of a cone.</summary>
        public readonly float OpeningRadians;
        /// <summary>How long until it starts.</summary>
        public readonly uint DelayMs;
        /// <summary>How long it repeats, stands, lasts or flies; or 0.</summary>
        public readonly uint DurationMs;
        /// <summary>The number of an aimed projectile, for its impact; or -1.</summary>
        public readonly int Shot;
        private readonly byte hasPlace;
        private readonly byte hasEnd;

        /// <summary>Whether <c>PlaceM</c> is set. If not, the effect is on its target.</summary>
        public bool HasPlace => hasPlace != 0;

        /// <summary>Whether <c>EndM</c> is set.</summary>
        public bool HasEnd => hasEnd != 0;
    }

#pragma warning disable CS1591 // The names say it.
    /// <summary>The <c>do</c> column of the <c>effects</c> table.</summary>
    public enum EffectKind
    {
        Damage,
        Heal,
        Buff,
        Dispel,
        Interrupt,
        Projectile,
        Charge,
        Dash,
        Blink,
        Knockback,
        Pull,
        Wall,
        Summon,
        Possess,
        Mount,
        /// <summary>A <c>do</c> that the game has added.</summary>
        Custom,
    }
#pragma warning restore CS1591

    /// <summary>The shape of an effect.</summary>
    public enum Area
    {
        /// <summary>It has none.</summary>
        None,
        /// <summary><c>ReachM</c> around its place.</summary>
        Circle,
        /// <summary><c>ReachM</c> along its direction, and <c>OpeningRadians</c> wide in all.</summary>
        Cone,
        /// <summary><c>ReachM</c> long, and <c>WidthM</c> wide.</summary>
        Line,
    }

    /// <summary>Damage or healing.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public readonly struct Hit
    {
        /// <summary>Who did it.</summary>
        public readonly ulong From;
        /// <summary>To whom.</summary>
        public readonly ulong To;
        /// <summary>The group of the effect.</summary>
        public readonly int Group;
        /// <summary>The skill that it goes back to, or -1.</summary>
        public readonly int Skill;
        /// <summary>The health lost or gained.</summary>
        public readonly uint Amount;
        /// <summary>The damage that shields took instead.</summary>
        public readonly uint Absorbed;
        private readonly byte isHeal;

        /// <summary>Whether it gave health.</summary>
        public bool IsHeal => isHeal != 0;
    }

    /// <summary>An aimed projectile has ended early, at a unit or a barrier.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public readonly struct Impact
    {
        /// <summary>Where.</summary>
        public readonly Vec2 AtM;
        /// <summary>Which one.</summary>
        public readonly int Shot;
    }

    /// <summary>A unit has died.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public readonly struct Death
    {
        /// <summary>Who.</summary>
        public readonly ulong Unit;
        /// <summary>Who gets the credit: whoever struck the last blow, or their summoner.</summary>
        public readonly ulong Killer;
        /// <summary>The skill that the blow goes back to, or -1.</summary>
        public readonly int Skill;
    }

    /// <summary>A unit has reached a higher level.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public readonly struct LevelUp
    {
        /// <summary>Who.</summary>
        public readonly ulong Unit;
        /// <summary>Its new level.</summary>
        public readonly uint Level;
    }
}
