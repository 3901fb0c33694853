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
        /// <summary>The unit's id within its space. That space never reuses it.</summary>
        public readonly ulong Id;
        /// <summary>Predicted for the player's own unit, and interpolated for others.</summary>
        public readonly Vec2 AtM;
        /// <summary>The angle that the unit faces.</summary>
        public readonly float FacingRadians;
        /// <summary>The radius of its round body.</summary>
        public readonly float RadiusM;
        /// <summary>Its walking speed, even while it stands still.</summary>
        public readonly float SpeedMPerS;
        /// <summary>Its row of the <c>units</c> table.</summary>
        public readonly int Kind;
        /// <summary>Its current health.</summary>
        public readonly uint Health;
        /// <summary>Its full health.</summary>
        public readonly uint MaxHealth;
        /// <summary>At least 1.</summary>
        public readonly uint Level;
        /// <summary>Whether it is standing, flying, carried or dead.</summary>
        public readonly Stance Stance;
        private readonly byte isOwn;
        private readonly byte isAlly;
        private readonly byte isEnemy;

        /// <summary>Whether the player's inputs move it.</summary>
        public bool IsOwn => isOwn != 0;

        /// <summary>Whether it is the player's ally. True for the player's own unit too.</summary>
        public bool IsAlly => isAlly != 0;

        /// <summary>Whether it is the player's enemy. A unit that is neither is neutral.</summary>
        public bool IsEnemy => isEnemy != 0;
    }

    /// <summary>One caster's buff on a unit.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public readonly struct Buff
    {
        /// <summary>Its row of the <c>buffs</c> table.</summary>
        public readonly int Id;
        /// <summary>How often it has been applied, up to its limit.</summary>
        public readonly uint Stacks;
        /// <summary>The time left, as of the newest snapshot. Infinite if the buff never ends.</summary>
        public readonly float LeftMs;
        /// <summary>The damage that its shield can still absorb.</summary>
        public readonly uint Shield;
        /// <summary>The <see cref="Tickwright.Controls"/> bits of its row.</summary>
        public readonly uint Controls;
    }

    /// <summary>A projectile as it should be drawn in this frame.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public readonly struct Projectile
    {
        /// <summary>The effect that launched it, with its group, caster and target.</summary>
        public readonly Effect Effect;
        /// <summary>Where it is.</summary>
        public readonly Vec2 AtM;
    }

    /// <summary>A closed gate or a raised wall: all that is within <c>RadiusM</c> of a line.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public readonly struct MapBarrier
    {
        /// <summary>The barrier's id. No unit has the same id.</summary>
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
        /// <summary>The total experience so far.</summary>
        public readonly ulong Experience;
        /// <summary>The unit's place after the newest predicted step, without the smoothing used for drawing.</summary>
        public readonly Vec2 PredictedM;
        /// <summary>The unit's place in the newest snapshot, which is about a round trip behind.</summary>
        public readonly Vec2 ConfirmedM;
        /// <summary>The current mana.</summary>
        public readonly uint Mana;
        /// <summary>The full mana.</summary>
        public readonly uint MaxMana;
        /// <summary>The points that are yet to be spent.</summary>
        public readonly uint FreePoints;
        /// <summary>The skill that is being cast, or -1.</summary>
        public readonly int CastSkill;
        /// <summary><c>WindUp</c>, <c>Channel</c> or <c>Recovery</c>. Without a cast, it is <c>Stopped</c>.</summary>
        public readonly Phase CastPhase;
        /// <summary>How much of the phase has passed, from 0 to 1.</summary>
        public readonly float CastProgress;
        /// <summary>The number of party members, or 0 without a party. <c>About(Of.Member, index)</c> names each.</summary>
        public readonly uint PartySize;
    }

    /// <summary>One of the player's resources besides mana.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public readonly struct Pool
    {
        /// <summary>Its row of the <c>resources</c> table.</summary>
        public readonly int Resource;
        /// <summary>What is left, as predicted.</summary>
        public readonly uint Points;
        /// <summary>The most that the player can have.</summary>
        public readonly uint MaxPoints;
    }

    /// <summary>One slot of the skill bar.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public readonly struct Skill
    {
        /// <summary>The row of the <c>skills</c> table to give to <c>Connection.Cast</c>.</summary>
        public readonly int Id;
        /// <summary>The skill that this slot would cast now. It differs from <c>Id</c> if a buff has swapped it.</summary>
        public readonly int Swapped;
        /// <summary>The casts that are stored up.</summary>
        public readonly uint Charges;
        /// <summary>The time until the skill has a charge and the global cooldown allows it.</summary>
        public readonly uint WaitMs;
        private readonly byte isUnlocked;

        /// <summary>Whether the player's level is enough for it.</summary>
        public bool IsUnlocked => isUnlocked != 0;
    }
}
