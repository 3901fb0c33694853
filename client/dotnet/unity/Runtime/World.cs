// What there is to draw. Tests/HeaderCheck.cs checks that these structs match tickwright.h.

using System.Runtime.InteropServices;

namespace Tickwright
{
    /// <summary>
    /// A unit as it should be drawn in this frame. <c>Connection.About</c> gives its name, and any other component.
    /// </summary>
    [StructLayout(LayoutKind.Sequential)]
    public readonly struct Unit
    {
        /// <summary>Its identity within the space, which no later unit there has.</summary>
        public readonly ulong Id;
        /// <summary>Predicted for the player's own unit, and interpolated for others.</summary>
        public readonly Vec2 AtM;
        /// <summary>Where it looks.</summary>
        public readonly float FacingRadians;
        /// <summary>Of its round body.</summary>
        public readonly float RadiusM;
        /// <summary>How fast it goes whenever it walks.</summary>
        public readonly float SpeedMPerS;
        /// <summary>Its row of the <c>units</c> table.</summary>
        public readonly int Kind;
        /// <summary>What it has left.</summary>
        public readonly uint Health;
        /// <summary>What it has when unhurt.</summary>
        public readonly uint MaxHealth;
        /// <summary>At least 1.</summary>
        public readonly uint Level;
        /// <summary>Whether it is on its feet.</summary>
        public readonly Stance Stance;
        private readonly byte isOwn;
        private readonly byte isAlly;

        /// <summary>Whether the player's inputs move it.</summary>
        public bool IsOwn => isOwn != 0;

        /// <summary>Whether it is on the player's side, as their own unit is.</summary>
        public bool IsAlly => isAlly != 0;
    }

    /// <summary>One caster's buff on a unit.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public readonly struct Buff
    {
        /// <summary>Its row of the <c>buffs</c> table.</summary>
        public readonly int Id;
        /// <summary>How often it has been applied, up to its limit.</summary>
        public readonly uint Stacks;
        /// <summary>As of the newest snapshot. Infinite if it never ends.</summary>
        public readonly float LeftMs;
        /// <summary>The damage that it can still take.</summary>
        public readonly uint Shield;
        /// <summary>The controls of its row.</summary>
        public readonly uint Controls;
    }

    /// <summary>A projectile as it should be drawn in this frame.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public readonly struct Projectile
    {
        /// <summary>Its launch, with its group, caster and target.</summary>
        public readonly Effect Effect;
        /// <summary>Where it is.</summary>
        public readonly Vec2 AtM;
    }

    /// <summary>A closed gate or a raised wall: all that is within <c>RadiusM</c> of a line.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public readonly struct MapBarrier
    {
        /// <summary>No unit has the same.</summary>
        public readonly ulong Id;
        /// <summary>One end.</summary>
        public readonly Vec2 FromM;
        /// <summary>The other end.</summary>
        public readonly Vec2 ToM;
        /// <summary>Half the thickness.</summary>
        public readonly float RadiusM;
    }

    /// <summary>The extent of a map. <c>About(Of.Space)</c> has its name, shapes, portals, gates and marks.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public readonly struct Map
    {
        /// <summary>The top left corner.</summary>
        public readonly Vec2 MinM;
        /// <summary>The bottom right corner.</summary>
        public readonly Vec2 MaxM;
        /// <summary>Tiles from left to right.</summary>
        public readonly uint Columns;
        /// <summary>Tiles from top to bottom.</summary>
        public readonly uint Rows;
    }

    /// <summary>A face of a wall.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public readonly struct Wall
    {
        /// <summary>One end.</summary>
        public readonly Vec2 FromM;
        /// <summary>The other end.</summary>
        public readonly Vec2 ToM;
    }

    /// <summary>The player's own state. Mana and the cast are predicted.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public readonly struct Player
    {
        /// <summary>The unit that inputs move.</summary>
        public readonly ulong Unit;
        /// <summary>The total so far.</summary>
        public readonly ulong Experience;
        /// <summary>Where the newest step has put the unit, without the smoothing that it is drawn with.</summary>
        public readonly Vec2 PredictedM;
        /// <summary>Where the newest snapshot has it, which is about a round trip behind.</summary>
        public readonly Vec2 ConfirmedM;
        /// <summary>What is left.</summary>
        public readonly uint Mana;
        /// <summary>What there is when rested.</summary>
        public readonly uint MaxMana;
        /// <summary>The points that are yet to be spent.</summary>
        public readonly uint FreePoints;
        /// <summary>The skill that is being cast, or -1.</summary>
        public readonly int CastSkill;
        /// <summary>A wind-up, a channel or a recovery. Without a cast, it is stopped.</summary>
        public readonly Phase CastPhase;
        /// <summary>How much of the phase has passed, from 0 to 1.</summary>
        public readonly float CastProgress;
        /// <summary>How many are in the party, or 0 without one. <c>About(Of.Member, place)</c> names each.</summary>
        public readonly uint PartySize;
    }

    /// <summary>One place on the skill bar.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public readonly struct Skill
    {
        /// <summary>The row of the <c>skills</c> table to give to <c>Connection.Cast</c>.</summary>
        public readonly int Id;
        /// <summary>The one that pressing it would cast, which a buff may have swapped.</summary>
        public readonly int Swapped;
        /// <summary>The casts that are stored up.</summary>
        public readonly uint Charges;
        /// <summary>Until it has a charge and the global cooldown allows it.</summary>
        public readonly uint WaitMs;
        private readonly byte isUnlocked;

        /// <summary>Whether the player's level is enough for it.</summary>
        public bool IsUnlocked => isUnlocked != 0;
    }
}
