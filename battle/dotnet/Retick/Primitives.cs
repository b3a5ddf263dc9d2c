#nullable enable
using System;

namespace Retick
{
    /// <summary>The id of a unit, a bullet or anything else in a world. The default is no entity.</summary>
    public readonly struct Entity : IEquatable<Entity>
    {
        public readonly ulong Bits;

        public Entity(ulong bits) => Bits = bits;

        public bool IsNone => Bits == 0;

        public bool Equals(Entity other) => Bits == other.Bits;
        public override bool Equals(object? other) => other is Entity entity && Equals(entity);
        public override int GetHashCode() => Bits.GetHashCode();
        public override string ToString() => IsNone ? "none" : $"{(uint)Bits}v{Bits >> 32}";
        public static bool operator ==(Entity a, Entity b) => a.Equals(b);
        public static bool operator !=(Entity a, Entity b) => !a.Equals(b);
    }

    /// <summary>A point or a direction in map cells. X grows to the right, and Y down.</summary>
    public struct Vec2 : IEquatable<Vec2>
    {
        public float X, Y;

        public Vec2(float x, float y) => (X, Y) = (x, y);

        internal Vec2(Interop.RetickVec2 raw) => (X, Y) = (raw.x, raw.y);

        internal readonly Interop.RetickVec2 Raw => new Interop.RetickVec2 { x = X, y = Y };

        public readonly bool Equals(Vec2 other) => X.Equals(other.X) && Y.Equals(other.Y);
        public override readonly bool Equals(object? other) => other is Vec2 vector && Equals(vector);
        public override readonly int GetHashCode() => HashCode.Combine(X, Y);
        public override readonly string ToString() => FormattableString.Invariant($"({X}, {Y})");
        public static bool operator ==(Vec2 a, Vec2 b) => a.X == b.X && a.Y == b.Y;
        public static bool operator !=(Vec2 a, Vec2 b) => !(a == b);

        // The casts keep a runtime that computes in doubles from carrying extra bits.
        public static Vec2 operator +(Vec2 a, Vec2 b) => new Vec2((float)(a.X + b.X), (float)(a.Y + b.Y));
        public static Vec2 operator -(Vec2 a, Vec2 b) => new Vec2((float)(a.X - b.X), (float)(a.Y - b.Y));
        public static Vec2 operator *(Vec2 a, float scale) => new Vec2((float)(a.X * scale), (float)(a.Y * scale));
    }

    /// <summary>Marks a float field of a component as radians, which playback blends by the short way.</summary>
    [AttributeUsage(AttributeTargets.Field)]
    public sealed class AngleAttribute : Attribute
    {
    }
}
