#nullable enable
using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;
using Retick.Interop;

namespace Retick
{
    /// <summary>
    /// A system's code, which is called once for each batch that matches, on any of the battle's threads.
    /// It must give the same result from the same world, so it keeps all that changes in the world.
    /// </summary>
    public delegate void SystemCode(World world, Batch batch);

    /// <summary>A seam's code. The comment on its <see cref="SeamKind"/> says what it is asked, and what it may do.</summary>
    public delegate void SeamCode(World world, SeamCall call);

    /// <summary>What a seam is asked, and its answer.</summary>
    public readonly unsafe ref struct SeamCall
    {
        readonly RetickSeamCall* raw;

        internal SeamCall(RetickSeamCall* raw) => this.raw = raw;

        public Entity Source => new Entity(raw->source);
        public Entity Target => new Entity(raw->target);
        public Vec2 At => new Vec2(raw->at);
        public int? Skill => Optional(raw->skill);
        public int? Effect => Optional(raw->effect);
        public int? Player => Optional(raw->player);
        public int Amount => raw->amount;
        public HitFlags Hit => (HitFlags)raw->flags;

        /// <summary>In targeting, whether the source is choosing the unit. Otherwise an area, a bullet or an aura meets it.</summary>
        public bool IsAimed => raw->flags != 0;

        public ref int Result => ref raw->result;

        static int? Optional(uint number) => number == uint.MaxValue ? (int?)null : (int)number;
    }

    // Types, systems and seams of the game's own.
    public sealed unsafe partial class Battle
    {
        readonly List<GCHandle> registrations = new List<GCHandle>();

        /// <summary>
        /// Makes a struct a component, which is recorded, hashed and saved with the rest. Its fields are
        /// numbers, bools, enums, vectors, entities, fixed buffers and structs of those. A field that an older
        /// save lacks takes its value from `defaults`.
        /// </summary>
        public DataType<T> DefineComponent<T>(string? name = null, T defaults = default, int version = 1) where T : unmanaged =>
            Define(name, defaults, version, isResource: false);

        /// <summary>As <see cref="DefineComponent{T}"/>, for a struct of which the world holds one, starting as `first`.</summary>
        public DataType<T> DefineResource<T>(string? name = null, T first = default, int version = 1) where T : unmanaged =>
            Define(name, first, version, isResource: true);

        /// <summary>Defines a component with no fields.</summary>
        public DataType DefineTag(string name)
        {
            uint id;
            fixed (byte* text = Utf8.Of(name))
            {
                var definition = new RetickDefinition { size = (nuint)sizeof(RetickDefinition), name = text };
                Check(Native.retick_battle_define_component(Editable, &definition, &id));
            }
            return new DataType(id, this);
        }

        /// <summary>Any component by its name, such as `Deposit`, to filter a query or a binder by.</summary>
        public DataType FindType(string name)
        {
            uint id;
            fixed (byte* text = Utf8.Of(name)) Check(Native.retick_battle_find_type(Handle, text, &id));
            return new DataType(id, this);
        }

        DataType<T> Define<T>(string? name, T defaults, int version, bool isResource) where T : unmanaged
        {
            using var arena = new Arena();
            RetickField[] fields = Fields.Of<T>(arena);
            if (fields.Length == 0) throw new ArgumentException($"{typeof(T)} has no fields; use {nameof(DefineTag)}.");
            var definition = new RetickDefinition
            {
                size = (nuint)sizeof(RetickDefinition),
                name = arena.Text(name ?? typeof(T).Name),
                fields = arena.Copy<RetickField>(fields),
                field_count = (nuint)fields.Length,
                value_size = (nuint)sizeof(T),
                defaults = &defaults,
                version = checked((uint)version),
            };
            uint id;
            Check(isResource
                ? Native.retick_battle_define_resource(Editable, &definition, &id)
                : Native.retick_battle_define_component(Editable, &definition, &id));
            return new DataType<T>(id, this, isResource);
        }

        /// <summary>
        /// Adds a system, just before or after another, or else last. It runs on the ticks that are multiples
        /// of `every`. Raise its `version` whenever it comes to give another result.
        /// </summary>
        public void AddSystem(string name, Query query, SystemCode code, string? before = null, string? after = null, Uses uses = 0, int every = 1, int version = 1) =>
            Install(name, query, code, (before, after), uses, every, version, isReplacement: false);

        /// <summary>Puts a system in the place of the one with its name.</summary>
        public void ReplaceSystem(string name, Query query, SystemCode code, Uses uses = 0, int every = 1, int version = 1) =>
            Install(name, query, code, default, uses, every, version, isReplacement: true);

        public void EnableSystem(string name, bool isEnabled)
        {
            fixed (byte* text = Utf8.Of(name)) Check(Native.retick_battle_enable_system(Editable, text, isEnabled));
        }

        void Install(string name, Query query, SystemCode code, (string? Before, string? After) place, Uses uses, int every, int version, bool isReplacement)
        {
            using var arena = new Arena();
            RetickTerm[] terms = (query ?? throw new ArgumentNullException(nameof(query))).TermsIn(this);
            var system = new RetickSystem
            {
                size = (nuint)sizeof(RetickSystem),
                name = arena.Text(name),
                before = arena.Text(place.Before),
                after = arena.Text(place.After),
                terms = arena.Copy<RetickTerm>(terms),
                term_count = (nuint)terms.Length,
                uses = (uint)uses,
                every = checked((uint)every),
                version = checked((uint)version),
                run = Callback.Pointer,
                user = Keep(new Registration(this)
                {
                    Query = query,
                    System = code ?? throw new ArgumentNullException(nameof(code)),
                    IsDeferred = (uses & Uses.World) == 0,
                }),
            };
            Check(isReplacement ? Native.retick_battle_replace_system(Editable, &system) : Native.retick_battle_add_system(Editable, &system));
        }

        /// <summary>
        /// Swaps one small rule. Replays and peers know it only by its label, so change that when the code
        /// changes. For an effect, `name` is the one in the table's `custom` column.
        /// </summary>
        public void SetSeam(SeamKind kind, string label, SeamCode code, string? name = null)
        {
            using var arena = new Arena();
            var seam = new RetickSeam
            {
                size = (nuint)sizeof(RetickSeam),
                kind = (uint)kind,
                label = arena.Text(label),
                name = arena.Text(name),
                run = Callback.Pointer,
                user = Keep(new Registration(this) { Seam = code ?? throw new ArgumentNullException(nameof(code)) }),
            };
            Check(Native.retick_battle_set_seam(Editable, &seam));
        }

        void* Keep(Registration registration)
        {
            _ = Handle;
            GCHandle kept = GCHandle.Alloc(registration);
            registrations.Add(kept);
            return (void*)GCHandle.ToIntPtr(kept);
        }
    }
}
