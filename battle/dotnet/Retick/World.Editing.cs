#nullable enable
using System;
using Retick.Interop;

namespace Retick
{
    // Edits and operations. The rules' refusal is an exception. In a system without `Uses.World` they wait
    // for the end of the stage, where a refusal skips them, and their result is the default.
    public sealed unsafe partial class World
    {
        /// <summary>Makes an entity with one component.</summary>
        public Entity Spawn<T>(DataType<T> type, T value) where T : unmanaged
        {
            RetickValue values = Value(type, &value);
            return Spawn(&values, 1);
        }

        public Entity Spawn<T, U>(DataType<T> type, T value, DataType<U> second, U secondValue)
            where T : unmanaged where U : unmanaged
        {
            RetickValue* values = stackalloc[] { Value(type, &value), Value(second, &secondValue) };
            return Spawn(values, 2);
        }

        public Entity Spawn<T, U, V>(DataType<T> type, T value, DataType<U> second, U secondValue, DataType<V> third, V thirdValue)
            where T : unmanaged where U : unmanaged where V : unmanaged
        {
            RetickValue* values = stackalloc[] { Value(type, &value), Value(second, &secondValue), Value(third, &thirdValue) };
            return Spawn(values, 3);
        }

        RetickValue Value<T>(DataType<T> type, T* value) where T : unmanaged =>
            new RetickValue { type = type.IdIn(Battle), data = value, data_size = (nuint)sizeof(T) };

        Entity Spawn(RetickValue* values, nuint count)
        {
            ulong entity;
            Check(Native.retick_world_spawn(Editable, values, count, &entity));
            return new Entity(entity);
        }

        /// <summary>Adds a unit on open ground, as a scenario does. It looks along an angle in radians, and may march on a point.</summary>
        public Entity SpawnUnit(int character, int team, Vec2 at, float facing = 0, int? owner = null, Vec2? march = null)
        {
            ulong entity;
            var spawn = new RetickUnitSpawn
            {
                size = (nuint)sizeof(RetickUnitSpawn),
                character = (uint)character,
                team = (uint)team,
                at = at.Raw,
                facing = facing,
                flags = (owner == null ? 0 : Native.RETICK_SPAWN_OWNED) | (march == null ? 0 : Native.RETICK_SPAWN_MARCHES),
                owner = (uint)(owner ?? 0),
                march = (march ?? default).Raw,
            };
            Check(Native.retick_world_spawn_unit(Editable, &spawn, &entity));
            return new Entity(entity);
        }

        /// <summary>Gives an entity a component, in the place of the one that it has.</summary>
        public void Insert<T>(Entity entity, DataType<T> type, T value) where T : unmanaged =>
            Check(Native.retick_world_insert(Editable, entity.Bits, type.IdIn(Battle), &value, (nuint)sizeof(T)));

        /// <summary>Gives an entity a tag from <see cref="Battle.DefineTag"/>.</summary>
        public void Insert(Entity entity, DataType tag) =>
            Check(Native.retick_world_insert(Editable, entity.Bits, tag.IdIn(Battle), null, 0));

        public void Remove(Entity entity, DataType type) =>
            Check(Native.retick_world_remove(Editable, entity.Bits, type.IdIn(Battle)));

        /// <summary>Gives units an order as one group, whoever owns them.</summary>
        public void Order(ReadOnlySpan<Entity> units, Order order, bool isQueued = false)
        {
            fixed (Entity* first = units)
                Check(Native.retick_world_order(Editable, (ulong*)first, (nuint)units.Length, (RetickOrder*)&order, isQueued));
        }

        /// <summary>Seats a player.</summary>
        public void Enter(int player, string? name = null)
        {
            fixed (byte* text = Utf8.Of(name))
                Check(Native.retick_world_enter(Editable, (uint)player, text));
        }

        /// <summary>Removes an entity. A unit just vanishes, with no death and no reward.</summary>
        public void Despawn(Entity entity) =>
            Check(Native.retick_world_despawn(Editable, entity.Bits));

        /// <summary>Sets where a unit wants to go. A system must write <see cref="Components.Motion"/>.</summary>
        public void SetGoal(Entity unit, Goal goal, Vec2 vector = default, float within = 0) =>
            Check(Native.retick_world_set_goal(Handle, unit.Bits, (uint)goal, vector.Raw, within));

        /// <summary>Takes a player's hero off any order, and has it walk to a goal.</summary>
        public void Steer(Entity hero, Goal goal, Vec2 vector = default, float within = 0) =>
            Check(Native.retick_world_steer(Editable, hero.Bits, (uint)goal, vector.Raw, within));

        /// <summary>Sets whom a unit fights. A system must write <see cref="Components.Mind"/>.</summary>
        public void SetTarget(Entity unit, Entity target) =>
            Check(Native.retick_world_set_target(Handle, unit.Bits, target.Bits));

        /// <summary>Queues damage, healing, a buff or an effect for the next `effects` system. A system needs `Uses.Effects`.</summary>
        public void Affect(Entity source, Entity target, Affect how, int amount) =>
            Check(Native.retick_world_affect(Handle, source.Bits, target.Bits, (uint)how, (uint)amount));

        /// <summary>Lands a hit now, and gives the health that was lost.</summary>
        public int Damage(Entity source, Entity target, int amount, HitFlags flags = 0)
        {
            int dealt;
            Check(Native.retick_world_damage(Editable, source.Bits, target.Bits, (uint)amount, (uint)flags, &dealt));
            return dealt;
        }

        /// <summary>Restores health now, and gives how much.</summary>
        public int Heal(Entity source, Entity target, int amount)
        {
            int healed;
            Check(Native.retick_world_heal(Editable, source.Bits, target.Bits, (uint)amount, &healed));
            return healed;
        }

        public void AddMana(Entity unit, int amount) =>
            Check(Native.retick_world_add_mana(Editable, unit.Bits, amount));

        /// <summary>Kills a unit, with its `on_death` and its loot.</summary>
        public void Kill(Entity unit, Entity killer = default) =>
            Check(Native.retick_world_kill(Editable, unit.Bits, killer.Bits));

        public void Revive(Entity unit) =>
            Check(Native.retick_world_revive(Editable, unit.Bits));

        /// <summary>Takes a unit out of the fight with no death.</summary>
        public void Dismiss(Entity unit) =>
            Check(Native.retick_world_dismiss(Editable, unit.Bits));

        /// <summary>Adds a unit next to another, with its team and owner, as a barracks does.</summary>
        public Entity SpawnBeside(Entity producer, int character, Vec2 toward)
        {
            ulong entity;
            Check(Native.retick_world_spawn_beside(Editable, producer.Bits, (uint)character, toward.Raw, &entity));
            return new Entity(entity);
        }

        /// <summary>If the items do not all fit, the unit gets none, unless the rest may drop.</summary>
        public void Give(Entity unit, int item, int count = 1, bool dropRest = false) =>
            Check(Native.retick_world_give(Editable, unit.Bits, (uint)item, (uint)count, dropRest));

        public void Take(Entity unit, int item, int count = 1) =>
            Check(Native.retick_world_take(Editable, unit.Bits, (uint)item, (uint)count));

        public void Wear(Entity unit, int item) =>
            Check(Native.retick_world_wear(Editable, unit.Bits, (uint)item));

        /// <summary>Gives gold, or with a negative amount takes it.</summary>
        public void Pay(Entity unit, int gold) =>
            Check(Native.retick_world_pay(Editable, unit.Bits, gold));

        public Entity DropItem(int item, Vec2 at)
        {
            ulong entity;
            Check(Native.retick_world_drop_item(Editable, (uint)item, at.Raw, &entity));
            return new Entity(entity);
        }

        /// <summary>Puts a unit down as near to a point as it fits, and gives that place.</summary>
        public Vec2 Teleport(Entity unit, Vec2 to)
        {
            RetickVec2 landed;
            Check(Native.retick_world_teleport(Editable, unit.Bits, to.Raw, &landed));
            return new Vec2(landed);
        }

        public void KnockBack(Entity unit, Vec2 direction, float distance, float speed) =>
            Check(Native.retick_world_knock_back(Editable, unit.Bits, direction.Raw, distance, speed));

        public void Dash(Entity unit, Vec2 direction, float distance, float speed) =>
            Check(Native.retick_world_dash(Editable, unit.Bits, direction.Raw, distance, speed));

        /// <summary>Takes a unit that has a skill for it back to where it was some seconds ago.</summary>
        public void Recall(Entity unit, float seconds) =>
            Check(Native.retick_world_recall(Editable, unit.Bits, seconds));

        /// <summary>Cancels the skill that a unit is using, and says whether there was one.</summary>
        public bool Interrupt(Entity unit)
        {
            bool wasBusy;
            Check(Native.retick_world_interrupt(Editable, unit.Bits, &wasBusy));
            return wasBusy;
        }

        /// <summary>Fires the bullet of an effect.</summary>
        public Entity Fire(Entity unit, int effect, Vec2 direction, Entity target = default)
        {
            ulong bullet;
            Check(Native.retick_world_fire(Editable, unit.Bits, (uint)effect, direction.Raw, target.Bits, &bullet));
            return new Entity(bullet);
        }

        public void Leave(int player) =>
            Check(Native.retick_world_leave(Editable, (uint)player));

        /// <summary>Gives a unit to a player to order.</summary>
        public void HandOver(Entity unit, int player) =>
            Check(Native.retick_world_hand_over(Editable, unit.Bits, (uint)player));

        /// <summary>Wins or loses the fight. The first outcome stays.</summary>
        public void SetOutcome(bool isWon) =>
            Check(Native.retick_world_set_outcome(Editable, isWon));

        /// <summary>Brings what the teams see up to date at once.</summary>
        public void RefreshVision() =>
            Check(Native.retick_world_refresh_vision(Editable));
    }
}
