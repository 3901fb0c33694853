// The details of events. Tests/HeaderCheck.cs checks that these structs match tickwright.h.

using System.Runtime.InteropServices;

namespace Tickwright
{
    /// <summary>A unit's cast has entered a phase. The skill's row has its "animation".</summary>
    [StructLayout(LayoutKind.Sequential)]
    public readonly struct Cast
    {
        /// <summary>The caster.</summary>
        public readonly ulong Unit;
        /// <summary>The unit that it is aimed at, or 0.</summary>
        public readonly ulong Target;
        /// <summary>The skill that is being cast.</summary>
        public readonly int Skill;
        /// <summary>The phase.</summary>
        public readonly Phase Phase;
        /// <summary>The planned length of the phase.</summary>
        public readonly uint DurationMs;
    }

    /// <summary>The player's cast did not happen.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public readonly struct CastRefused
    {
        /// <summary>The skill.</summary>
        public readonly int Skill;
        /// <summary>Why the cast was refused.</summary>
        public readonly Refusal Why;
    }

    /// <summary>
    /// An effect, with everything needed to draw it. Damage or healing without an area gives only a hit event.
    /// </summary>
    [StructLayout(LayoutKind.Sequential)]
    public readonly struct Effect
    {
        /// <summary>The unit that caused the effect.</summary>
        public readonly ulong Caster;
        /// <summary>The unit that it is on, that it homes on, or that it summoned; or 0.</summary>
        public readonly ulong Target;
        /// <summary>What it does.</summary>
        public readonly EffectKind Kind;
        /// <summary>Its group in the <c>effects</c> table.</summary>
        public readonly int Group;
        /// <summary>
        /// The row's index in its group, from 0. For row 0, read a column with the group's path "rows.0.client.NAME".
        /// </summary>
        public readonly uint Row;
        /// <summary>The centre of a circle or wall, or where a cone, line, projectile or flight starts.</summary>
        public readonly Vec2 PlaceM;
        /// <summary>The effect's direction, as a vector of length 1; or zero.</summary>
        public readonly Vec2 Direction;
        /// <summary>Where a flight or an aimed projectile is to end.</summary>
        public readonly Vec2 EndM;
        /// <summary>Its shape.</summary>
        public readonly Area Area;
        /// <summary>The radius of a circle or cone, or the length of a line.</summary>
        public readonly float ReachM;
        /// <summary>The width of a line.</summary>
        public readonly float WidthM;
        /// <summary>The full angle of a cone.</summary>
        public readonly float OpeningRadians;
        /// <summary>How long until it starts.</summary>
        public readonly uint DelayMs;
        /// <summary>How long it repeats, stands, lasts or flies; or 0.</summary>
        public readonly uint DurationMs;
        /// <summary>An aimed projectile's number, which its <see cref="Impact"/> repeats; or -1.</summary>
        public readonly int Shot;
        private readonly byte hasPlace;
        private readonly byte hasEnd;

        /// <summary>Whether <c>PlaceM</c> is set. If not, the effect is on its target.</summary>
        public bool HasPlace => hasPlace != 0;

        /// <summary>Whether <c>EndM</c> is set.</summary>
        public bool HasEnd => hasEnd != 0;
    }

    /// <summary>Damage or healing.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public readonly struct Hit
    {
        /// <summary>The unit that dealt the damage or healing.</summary>
        public readonly ulong From;
        /// <summary>The unit that received it.</summary>
        public readonly ulong To;
        /// <summary>The group of the effect.</summary>
        public readonly int Group;
        /// <summary>The skill that caused the hit, or -1.</summary>
        public readonly int Skill;
        /// <summary>The health lost or gained.</summary>
        public readonly uint Amount;
        /// <summary>The damage that shields absorbed.</summary>
        public readonly uint Absorbed;
        private readonly byte isHeal;

        /// <summary>Whether it gave health.</summary>
        public bool IsHeal => isHeal != 0;
    }

    /// <summary>An aimed projectile has ended early, at a unit or a barrier.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public readonly struct Impact
    {
        /// <summary>Where the projectile ended.</summary>
        public readonly Vec2 AtM;
        /// <summary>The projectile's <see cref="Effect.Shot"/>.</summary>
        public readonly int Shot;
    }

    /// <summary>A unit has died.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public readonly struct Death
    {
        /// <summary>The unit that died.</summary>
        public readonly ulong Unit;
        /// <summary>Who gets the credit: whoever struck the last blow, or their summoner.</summary>
        public readonly ulong Killer;
        /// <summary>The skill that caused the last blow, or -1.</summary>
        public readonly int Skill;
    }

    /// <summary>A unit has reached a higher level.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public readonly struct LevelUp
    {
        /// <summary>The unit that gained the level.</summary>
        public readonly ulong Unit;
        /// <summary>Its new level.</summary>
        public readonly uint Level;
    }
}
