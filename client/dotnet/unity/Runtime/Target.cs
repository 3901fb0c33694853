using System;
using System.Runtime.InteropServices;

namespace Tickwright
{
    /// <summary>A place in metres or a direction, with x right and y down.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public readonly struct Vec2 : IEquatable<Vec2>
    {
        /// <summary>To the right.</summary>
        public readonly float X;
        /// <summary>Downwards.</summary>
        public readonly float Y;

        /// <summary>Creates a vector.</summary>
        public Vec2(float x, float y) => (X, Y) = (x, y);

        /// <inheritdoc/>
        public bool Equals(Vec2 other) => X.Equals(other.X) && Y.Equals(other.Y);

        /// <inheritdoc/>
        public override bool Equals(object? other) => other is Vec2 vector && Equals(vector);

        /// <inheritdoc/>
        public override int GetHashCode() => HashCode.Combine(X, Y);

        /// <inheritdoc/>
        public override string ToString() => FormattableString.Invariant($"({X}, {Y})");
    }

    /// <summary>
    /// What a cast is aimed at. If the skill needs another kind of target, a point is converted to a direction, or a
    /// unit to a point.
    /// </summary>
    [StructLayout(LayoutKind.Sequential)]
    public readonly struct Target
    {
        private readonly ulong unit;
        private readonly Vec2 vector;
        private readonly TargetKind kind;

        private Target(TargetKind kind, ulong unit, Vec2 vector) =>
            (this.kind, this.unit, this.vector) = (kind, unit, vector);

        /// <summary>The player's own unit, or the way that it faces.</summary>
        public static Target Own => default;

        /// <summary>A unit.</summary>
        public static Target Unit(ulong id) => new Target(TargetKind.Unit, id, default);

        /// <summary>A place.</summary>
        public static Target Point(Vec2 atM) => new Target(TargetKind.Point, 0, atM);

        /// <summary>A direction.</summary>
        public static Target Direction(Vec2 direction) => new Target(TargetKind.Direction, 0, direction);
    }
}
