#nullable enable
using System;
using Retick.Interop;

namespace Retick
{
    /// <summary>One type that a query or a system names, as `Components.Position.Read` does.</summary>
    public readonly struct Term
    {
        internal Term(DataType type, uint access) => (Type, Access) = (type, access);

        internal readonly DataType Type;
        internal readonly uint Access;
    }

    /// <summary>Which entities to visit, and which of their columns. Make it once, and keep it.</summary>
    public sealed class Query
    {
        readonly Term[] terms;
        readonly RetickTerm[] raw;

        public Query(params Term[] terms)
        {
            this.terms = (Term[])terms.Clone();
            raw = Array.ConvertAll(terms, term => new RetickTerm
            {
                type = (term.Type ?? throw new ArgumentException("A term names no type.")).Id,
                access = term.Access,
            });
        }

        internal RetickTerm[] TermsIn(Battle battle)
        {
            foreach (Term term in terms) term.Type.IdIn(battle);
            return raw;
        }

        internal int ColumnOf(DataType type, bool isWritten)
        {
            for (int index = 0; index < terms.Length; index++)
            {
                uint access = terms[index].Access;
                bool writes = access == Native.RETICK_WRITE || access == Native.RETICK_MAYBE_WRITE;
                bool reads = access == Native.RETICK_READ || access == Native.RETICK_MAYBE_READ;
                if (terms[index].Type == type && (writes || (reads && !isWritten))) return index;
            }
            throw new ArgumentException($"The query does not {(isWritten ? "write" : "read")} this type.");
        }
    }

    /// <summary>
    /// Entities that have the same components, with the store's own columns for them. Its spans are not
    /// copies, so do not use one after the loop or the system that gave it.
    /// </summary>
    public unsafe ref struct Batch
    {
        readonly World? world;
        readonly Query query;
        readonly int epoch;
        RetickBatch raw;

        internal Batch(World world, Query query, in RetickBatch raw)
        {
            this.world = world;
            this.query = query;
            this.raw = raw;
            epoch = world.Epoch;
        }

        public int Count => (int)raw.count;

        public ReadOnlySpan<Entity> Entities
        {
            get
            {
                CheckLive();
                return new ReadOnlySpan<Entity>(raw.entities, Count);
            }
        }

        /// <summary>A value for each entity, or a resource's one value.</summary>
        public ReadOnlySpan<T> Read<T>(DataType<T> type) where T : unmanaged => Column(type, false);

        public Span<T> Write<T>(DataType<T> type) where T : unmanaged => Column(type, true);

        Span<T> Column<T>(DataType<T> type, bool isWritten) where T : unmanaged
        {
            CheckLive();
            var first = (void*)raw.columns[query.ColumnOf(type, isWritten)];
            return new Span<T>(first, first == null ? 0 : type.IsResource ? 1 : Count);
        }

        void CheckLive()
        {
            if (world?.Epoch != epoch) throw new InvalidOperationException("The batch was used after its loop or its system.");
        }
    }

    /// <summary>The batches of a query, for `foreach`. Within the loop, a call that could move a column throws.</summary>
    public unsafe ref struct Batches
    {
        readonly World world;
        readonly Query query;
        RetickBatch raw;
        int epoch;
        bool isBorrowing;

        internal Batches(World world, Query query)
        {
            this = default;
            this.world = world;
            this.query = query;
            raw.size = (nuint)sizeof(RetickBatch);
        }

        public Batches GetEnumerator() => new Batches(world, query);

        public Batch Current => isBorrowing && epoch == world.Epoch
            ? new Batch(world, query, raw)
            : throw new InvalidOperationException("The enumerator is not on a batch.");

        public bool MoveNext()
        {
            RetickTerm[] terms = query.TermsIn(world.Battle);
            fixed (RetickTerm* first = terms)
            fixed (RetickBatch* batch = &raw)
                world.Check(Native.retick_world_query(world.Handle, first, (nuint)terms.Length, batch));
            if (!isBorrowing) world.Borrow();
            (isBorrowing, epoch) = (true, world.Epoch);
            return raw.count > 0;
        }

        public void Dispose()
        {
            if (isBorrowing) world.Release();
            isBorrowing = false;
        }
    }
}
