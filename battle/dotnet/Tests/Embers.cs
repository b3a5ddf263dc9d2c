using System;
using System.Runtime.InteropServices;

namespace Retick.Tests
{
    /// <summary>
    /// A game with a component, a resource and two systems of its own: the player drops embers, which drift,
    /// scorch the enemies around them and burn out. It is battle/capi/examples/embers.rs, in C#.
    /// </summary>
    sealed class Embers : IDisposable
    {
        struct Ember
        {
            public Entity owner;
            public Vec2 drift;
            public float heat;
            public byte team;
        }

        struct Score
        {
            public uint scorched;
        }

        const int DropEmber = 1, MostVictims = 8;
        static readonly Query units = new Query(Components.Unit.Read, Components.Health.Read);

        public readonly Battle Battle;
        readonly DataType<Ember> ember;
        readonly DataType<Score> score;

        public Embers(int threads)
        {
            Battle = Fights.Dungeon(threads);
            ember = Battle.DefineComponent<Ember>();
            score = Battle.DefineResource<Score>();
            var heroes = new Query(Components.Unit.LookUpRead, Components.Position.LookUpRead, Components.Facing.LookUpRead);
            Battle.AddSystem("drop_embers", heroes, Drop, after: "inputs");
            var embers = new Query(ember.Write, Components.Position.Write, score.Write);
            Battle.AddSystem("burn", embers, Burn, after: "survey", uses: Uses.Area | Uses.Effects);
        }

        void Drop(World world, Batch batch)
        {
            while (world.NextCustomInput(out _, out int sort, out ReadOnlySpan<byte> data))
            {
                if (sort != DropEmber || !MemoryMarshal.TryRead(data, out Entity hero)) continue;
                if (!world.TryGet(hero, Components.Unit, out Unit unit)) continue;
                var dropped = new Ember { owner = hero, drift = world.Get(hero, Components.Facing), heat = 1, team = (byte)unit.Team };
                world.Spawn(ember, dropped, Components.Position, world.Get(hero, Components.Position));
            }
        }

        void Burn(World world, Batch batch)
        {
            Span<Ember> embers = batch.Write(ember);
            Span<Vec2> at = batch.Write(Components.Position);
            Span<Entity> room = stackalloc Entity[64];
            for (int i = 0; i < batch.Count; i++)
            {
                ref Ember it = ref embers[i];
                at[i] += it.drift * 9 * world.Time.DeltaSeconds;
                it.heat *= 0.99f;
                if (it.heat < 0.2f || !world.Contains(it.owner))
                {
                    world.Despawn(batch.Entities[i]);
                    continue;
                }
                Span<Entity> victims = world.FindInArea(at[i], 4 * it.heat, skipTeams: 1u << it.team, room: room);
                foreach (Entity victim in victims.Slice(0, Math.Min(victims.Length, MostVictims)))
                {
                    world.Affect(it.owner, victim, Affect.Damage, 2);
                    batch.Write(score)[0].scorched++;
                }
            }
        }

        /// <summary>Plays up to a tick, and gives how many hits there were on the way.</summary>
        public int Play(ulong until)
        {
            int hits = 0;
            Span<Entity> hero = stackalloc[] { Battle.Hero() };
            for (ulong tick = Battle.Info.Tick; tick < until; tick++)
            {
                if (tick == 0) Battle.Send(Input.Move(Fights.East));
                if (tick % 20 == 0) Battle.Send(Input.Custom(DropEmber, MemoryMarshal.AsBytes(hero)));
                Battle.Step();
                while (Battle.World.NextEvent(out Event next)) hits += next.Kind == EventKind.Hit ? 1 : 0;
            }
            return hits;
        }

        public int HealthOfMonsters()
        {
            int total = 0;
            foreach (Batch batch in Battle.World.Query(units))
            {
                ReadOnlySpan<Unit> unit = batch.Read(Components.Unit);
                ReadOnlySpan<Health> health = batch.Read(Components.Health);
                for (int i = 0; i < batch.Count; i++) total += unit[i].Kind == UnitKind.Monster ? health[i].Current : 0;
            }
            return total;
        }

        public string Report(string label) =>
            $"{label}: {Battle.World.Get(default, score).scorched} scorched, monsters' health {HealthOfMonsters()}, checksum {Battle.Checksum():x16}\n";

        public void Dispose() => Battle.Dispose();
    }
}
