#nullable enable
using System;

namespace Retick
{
    /// <summary>A component or a resource, by which a query can filter.</summary>
    public class DataType
    {
        internal DataType(uint id, Battle? owner, bool isResource = false) => (Id, Owner, IsResource) = (id, owner, isResource);

        internal uint Id { get; }
        internal Battle? Owner { get; }
        internal bool IsResource { get; }

        /// <summary>Matches the entities that have it.</summary>
        public Term With => new Term(this, Interop.Native.RETICK_WITH);

        /// <summary>Matches the entities that lack it.</summary>
        public Term Without => new Term(this, Interop.Native.RETICK_WITHOUT);

        /// <summary>Matches the entities that have it, and yields their column. For a resource, yields it.</summary>
        public Term Read => new Term(this, Interop.Native.RETICK_READ);
        public Term Write => new Term(this, Interop.Native.RETICK_WRITE);

        /// <summary>Yields the column where there is one, and otherwise an empty span.</summary>
        public Term MaybeRead => new Term(this, Interop.Native.RETICK_MAYBE_READ);
        public Term MaybeWrite => new Term(this, Interop.Native.RETICK_MAYBE_WRITE);

        /// <summary>Matches and yields nothing, but lets a system get and query it on any entity.</summary>
        public Term LookUpRead => new Term(this, Interop.Native.RETICK_LOOK_UP_READ);
        public Term LookUpWrite => new Term(this, Interop.Native.RETICK_LOOK_UP_WRITE);

        /// <summary>In another battle the same id could be a type of another size.</summary>
        internal uint IdIn(Battle battle) =>
            Owner == null || Owner == battle ? Id : throw new ArgumentException("The type was defined in another battle.");
    }

    /// <summary>A component or a resource whose values are `T`s.</summary>
    public sealed class DataType<T> : DataType where T : unmanaged
    {
        internal DataType(uint id, Battle? owner, bool isResource = false) : base(id, owner, isResource)
        {
        }
    }

    /// <summary>The fight's own components. Only the four vectors can be written.</summary>
    public static class Components
    {
        public static readonly DataType<Vec2> Position = Open<Vec2>(TypeId.Position);
        public static readonly DataType<Vec2> Facing = Open<Vec2>(TypeId.Facing);
        public static readonly DataType<Vec2> Velocity = Open<Vec2>(TypeId.Velocity);
        public static readonly DataType<Vec2> Heading = Open<Vec2>(TypeId.Heading);
        public static readonly DataType<Unit> Unit = Open<Unit>(TypeId.Unit);
        public static readonly DataType<Health> Health = Open<Health>(TypeId.Health);
        public static readonly DataType<Animation> Animation = Open<Animation>(TypeId.Animation);
        public static readonly DataType<HealthBar> HealthBar = Open<HealthBar>(TypeId.HealthBar);
        public static readonly DataType<Stats> Stats = Open<Stats>(TypeId.Stats);

        /// <summary>An item on the ground, as its row in the items table.</summary>
        public static readonly DataType<ushort> Loot = Open<ushort>(TypeId.Loot);

        public static readonly DataType Bullet = Opaque(TypeId.Bullet);
        public static readonly DataType Gate = Opaque(TypeId.Gate);
        public static readonly DataType Monster = Opaque(TypeId.Monster);
        public static readonly DataType Legion = Opaque(TypeId.Legion);
        public static readonly DataType Motion = Opaque(TypeId.Motion);
        public static readonly DataType Mind = Opaque(TypeId.Mind);

        static DataType<T> Open<T>(TypeId id) where T : unmanaged => new DataType<T>((uint)id, null);
        static DataType Opaque(TypeId id) => new DataType((uint)id, null);
    }
}
