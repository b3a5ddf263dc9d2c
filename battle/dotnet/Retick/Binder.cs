#nullable enable
using System;
using System.Collections.Generic;
using Retick.Interop;

namespace Retick
{
    /// <summary>
    /// Keeps one of the engine's nodes for each entity that has a position and a chosen component. A node
    /// stays with its entity through ticks, seeks and rollbacks, even if the entity's id changes. It is
    /// destroyed when the entity is gone, whether by a death, a rewind or a wrong prediction.
    /// </summary>
    public sealed unsafe class Binder<TNode> : IDisposable
    {
        readonly Battle battle;
        readonly Func<Pose, TNode> create;
        readonly Action<TNode, Pose> move;
        readonly Action<TNode> destroy;

        /// <summary>Nodes whose entities have gone. They wait here if a callback throws.</summary>
        readonly Queue<TNode> orphans = new Queue<TNode>();
        (bool IsBound, Entity Entity, TNode Node)[] slots = Array.Empty<(bool, Entity, TNode)>();
        RetickMirror* mirror;
        bool isSyncing;

        public Binder(Battle battle, DataType type, Func<Pose, TNode> create, Action<TNode, Pose> move, Action<TNode> destroy)
        {
            this.battle = battle ?? throw new ArgumentNullException(nameof(battle));
            this.create = create ?? throw new ArgumentNullException(nameof(create));
            this.move = move ?? throw new ArgumentNullException(nameof(move));
            this.destroy = destroy ?? throw new ArgumentNullException(nameof(destroy));
            RetickMirror* made;
            battle.Check(Native.retick_mirror_create(type.IdIn(battle), &made));
            mirror = made;
        }

        /// <summary>How many nodes there are.</summary>
        public int Count { get; private set; }

        /// <summary>Destroys, creates and moves nodes, in that order for each. Call it after every advance.</summary>
        public void Sync()
        {
            if (mirror == null) throw new ObjectDisposedException(nameof(Binder<TNode>));
            CheckIdle();
            var scene = new RetickScene { size = (nuint)sizeof(RetickScene) };
            battle.Check(Native.retick_mirror_sync(mirror, battle.Handle, &scene));
            if ((int)scene.slot_count > slots.Length) Array.Resize(ref slots, 2 * (int)scene.slot_count);
            foreach (int slot in new ReadOnlySpan<int>(scene.gone, (int)scene.gone_count)) Unbind(slot);
            isSyncing = true;
            try
            {
                DestroyOrphans();
                foreach (ref readonly Pose pose in new ReadOnlySpan<Pose>(scene.poses, (int)scene.pose_count))
                {
                    ref var slot = ref slots[pose.Slot];
                    if (!slot.IsBound)
                    {
                        slot = (true, pose.Entity, create(pose));
                        Count++;
                    }
                    slot.Entity = pose.Entity;
                    move(slot.Node, pose);
                }
            }
            finally
            {
                isSyncing = false;
            }
        }

        /// <summary>Finds the node of an entity, such as one that an event names, as of the last sync. It scans the nodes.</summary>
        public bool TryGetNode(Entity entity, out TNode node)
        {
            foreach (ref var slot in slots.AsSpan())
            {
                node = slot.Node;
                if (slot.IsBound && slot.Entity == entity) return true;
            }
            node = default!;
            return false;
        }

        /// <summary>Destroys every node.</summary>
        public void Dispose()
        {
            CheckIdle();
            battle.Check(Native.retick_mirror_destroy(mirror));
            mirror = null;
            for (int slot = 0; slot < slots.Length; slot++) Unbind(slot);
            DestroyOrphans();
        }

        void CheckIdle()
        {
            if (isSyncing) throw new InvalidOperationException("A binder cannot be synced or disposed by its own callbacks.");
        }

        void Unbind(int slot)
        {
            if (!slots[slot].IsBound) return;
            orphans.Enqueue(slots[slot].Node);
            slots[slot] = default;
            Count--;
        }

        void DestroyOrphans()
        {
            while (orphans.Count > 0) destroy(orphans.Dequeue());
        }
    }
}
