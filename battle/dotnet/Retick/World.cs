#nullable enable
using System;
using Retick.Interop;

namespace Retick
{
    /// <summary>
    /// Entities, components and resources. A battle has one for the host. A system or a seam is lent
    /// its own, which keeps to what it may do, and which it must not keep.
    /// </summary>
    public sealed unsafe partial class World
    {
        RetickWorld* handle;
        Battle? battle;

        /// <summary>Whether edits wait for the end of the stage, and so move no column.</summary>
        bool isDeferred;

        /// <summary>How many loops over batches are under way.</summary>
        int borrows;

        internal World(Battle? battle, RetickWorld* handle)
        {
            this.battle = battle;
            this.handle = handle;
        }

        /// <summary>It changes when the batches that were given out end.</summary>
        internal int Epoch { get; private set; }

        internal Battle Battle => battle ?? throw new ObjectDisposedException(nameof(World), "Its battle is disposed, or its callback has returned.");

        internal RetickWorld* Handle
        {
            get
            {
                _ = Battle;
                return handle;
            }
        }

        /// <summary>The handle, for a call that may move columns.</summary>
        RetickWorld* Editable
        {
            get
            {
                if (!isDeferred) EndBatches();
                return Handle;
            }
        }

        internal void Open(Battle battle, RetickWorld* handle, bool isDeferred)
        {
            this.handle = handle;
            (this.battle, this.isDeferred) = (battle, isDeferred);
        }

        internal void Close() => (battle, borrows, Epoch) = (null, 0, Epoch + 1);

        internal void Borrow() => borrows++;

        internal void Release() => borrows = Math.Max(borrows - 1, 0);

        internal void EndBatches()
        {
            if (borrows > 0) throw new InvalidOperationException("The world cannot be changed within a loop over its batches. Note what to do, and do it after the loop.");
            Epoch++;
        }

        internal void Check(int status)
        {
            if (status != Native.RETICK_OK) throw Battle.Failure(status);
        }

        public Time Time
        {
            get
            {
                var time = new RetickTime { size = (nuint)sizeof(RetickTime) };
                Check(Native.retick_world_time(Handle, &time));
                return new Time(time);
            }
        }

        /// <summary>64 random bits that follow from the seed, the tick, the key and the purpose alone.</summary>
        public ulong Random(ulong key, string purpose)
        {
            ulong bits;
            fixed (byte* text = Utf8.Of(purpose, stackalloc byte[64]))
                Check(Native.retick_world_random(Handle, key, text, &bits));
            return bits;
        }

        public Batches Query(Query query) => new Batches(this, query ?? throw new ArgumentNullException(nameof(query)));

        /// <summary>Whether the entity exists. A corpse does.</summary>
        public bool Contains(Entity entity)
        {
            uint birth;
            return Succeeds(Native.retick_world_birth(Handle, entity.Bits, &birth));
        }

        public bool Has(Entity entity, DataType type)
        {
            bool has;
            return Succeeds(Native.retick_world_has(Handle, entity.Bits, type.IdIn(Battle), &has)) && has;
        }

        /// <summary>A copy of a component, or with no entity of a resource.</summary>
        public T Get<T>(Entity entity, DataType<T> type) where T : unmanaged
        {
            void* value;
            Check(Native.retick_world_get(Handle, entity.Bits, type.IdIn(Battle), &value));
            return *(T*)value;
        }

        /// <summary>As <see cref="Get{T}"/>, but false if the entity is gone or lacks the component.</summary>
        public bool TryGet<T>(Entity entity, DataType<T> type, out T value) where T : unmanaged
        {
            void* found;
            bool isFound = Succeeds(Native.retick_world_get(Handle, entity.Bits, type.IdIn(Battle), &found));
            value = isFound ? *(T*)found : default;
            return isFound;
        }

        /// <summary>Overwrites, at once, a component that the entity has, or with no entity a resource.</summary>
        public void Set<T>(Entity entity, DataType<T> type, T value) where T : unmanaged
        {
            if (type.Owner == null && value is Vec2 vector && !(float.IsFinite(vector.X) && float.IsFinite(vector.Y)))
                throw new ArgumentException($"A vector of the fight must be finite, not {vector}.");
            void* place;
            Check(Native.retick_world_get_mut(Handle, entity.Bits, type.IdIn(Battle), &place));
            *(T*)place = value;
        }

        /// <summary>Takes the next event of the last step or advance, or in a system of those that it may read.</summary>
        public bool NextEvent(out Event next)
        {
            var raw = new RetickEvent { size = (nuint)sizeof(RetickEvent) };
            Check(Native.retick_world_next_event(Handle, &raw));
            next = new Event(raw);
            return next.Kind != EventKind.None;
        }

        /// <summary>In a system, takes this tick's next <see cref="Input.Custom"/>. Its data lasts until the system returns.</summary>
        public bool NextCustomInput(out int player, out int sort, out ReadOnlySpan<byte> data)
        {
            var raw = new RetickInput { size = (nuint)sizeof(RetickInput) };
            Check(Native.retick_world_next_custom_input(Handle, &raw));
            (player, sort) = ((int)raw.player, (int)raw.number);
            data = new ReadOnlySpan<byte>(raw.data, (int)raw.data_size);
            return raw.kind != Native.RETICK_INPUT_NONE;
        }

        /// <summary>False if only an entity or a component is not there.</summary>
        bool Succeeds(int status)
        {
            if (status == Native.RETICK_ERROR_STALE || status == Native.RETICK_ERROR_MISSING) return false;
            Check(status);
            return true;
        }
    }
}
