using System;
using static Retick.Tests.Fights;

namespace Retick.Tests
{
    static class MisuseTests
    {
        static readonly Query positions = new Query(Components.Position.Read);

        public static void ABadCallThrowsAndChangesNothing()
        {
            using Battle battle = Dungeon(), other = Dungeon();
            World world = battle.World;
            Entity hero = battle.Hero();
            DataType<long> foreign = other.DefineComponent<long>("Wide");
            battle.DefineComponent<byte>("Narrow");
            ulong before = battle.Checksum();
            Assert.Fails(Error.Data, () => new Battle("nowhere.toml"));
            Assert.Fails(Error.Null, () => world.FindRow(Table.Items, null!));
            Assert.Fails(Error.Stale, () => world.Unit(default));
            Assert.Fails(Error.Argument, () => world.Give(hero, -1));
            Assert.Fails(Error.Argument, () => battle.Send(Input.MoveTo(new Vec2(float.NaN, 0))));
            Assert.Fails(Error.Argument, () => battle.Send(default));
            Assert.Fails(Error.Argument, () => world.Cells(Layer.Walls, 0, 0, -1, 1));
            Assert.Fails(Error.Access, () => world.Set(hero, Components.Health, default));
            Assert.Fails(Error.Data, () => battle.Load(new byte[] { 1, 2, 3 }));
            Assert.Equal(Refusal.NoGold, Assert.Throws<RetickException>(() => world.Pay(hero, -1000)).Refusal);
            Assert.Throws<ArgumentException>(() => world.Set(hero, Components.Position, new Vec2(float.NaN, 0)));
            Assert.Throws<ArgumentException>(() => world.Get(hero, foreign));
            Assert.Throws<ArgumentException>(() => world.FindRow(Table.Items, "potion\0"));
            Assert.Throws<ArgumentException>(() => battle.DefineComponent<(char, int)>("Letter"));
            Assert.Equal(before, battle.Checksum());
        }

        public static void NothingThatMovesAColumnRunsWithinALoopOverBatches()
        {
            using Battle battle = Dungeon();
            void Within(Action action) => Assert.Throws<InvalidOperationException>(() =>
            {
                foreach (Batch batch in battle.World.Query(positions)) action();
            });
            Within(battle.Step);
            Within(battle.Dispose);
            Within(() => battle.World.Despawn(battle.Hero()));
            Assert.Throws<ArgumentException>(() =>
            {
                foreach (Batch batch in battle.World.Query(positions)) batch.Write(Components.Position);
            });
            Assert.Throws<InvalidOperationException>(() =>
            {
                Batch kept = default;
                foreach (Batch batch in battle.World.Query(positions)) kept = batch;
                battle.Step();
                kept.Read(Components.Position);
            });
            Assert.Equal(1ul, battle.Info.Tick);
        }

        public static void ASystemThatThrowsHasItsStepUndone()
        {
            using Battle battle = Dungeon(threads: 2);
            World? kept = null;
            Action misdeed = () => throw new DivideByZeroException();
            battle.AddSystem("faulty", new Query(), (world, batch) =>
            {
                (kept = world).Pay(world.Read(default, "Roster", "players.0.hero").Entity, 5);
                misdeed();
            }, uses: Uses.World);
            ulong before = battle.Checksum();
            Assert.That(Assert.Throws<RetickException>(battle.Step).InnerException is DivideByZeroException, "its exception is passed on");
            foreach (Action reentry in new Action[] { battle.Step, battle.Dispose })
            {
                misdeed = reentry;
                Assert.Equal(Error.Busy, ((RetickException)Assert.Throws<RetickException>(battle.Step).InnerException!).Error);
            }
            Assert.Equal(before, battle.Checksum());
            misdeed = () => { };
            battle.AddSystem("later", new Query(), (world, batch) => Assert.Throws<ObjectDisposedException>(() => kept!.Contains(default)));
            battle.Step();
            Assert.Equal(65, battle.World.Unit(battle.Hero()).Gold);
            Assert.Throws<ObjectDisposedException>(() => kept!.Contains(default));
        }

        public static void ADisposedBattleThrows()
        {
            Battle battle = Dungeon();
            int destroyed = 0;
            var binder = new Binder<int>(battle, Components.Unit, pose => 0, (node, pose) => { }, node => destroyed++);
            binder.Sync();
            int units = binder.Count;
            battle.Dispose();
            battle.Dispose();
            Assert.Throws<ObjectDisposedException>(battle.Step);
            Assert.Throws<ObjectDisposedException>(() => battle.World.Contains(default));
            Assert.Throws<ObjectDisposedException>(binder.Sync);
            binder.Dispose();
            Assert.That(units > 0 && destroyed == units, "every node was destroyed");
        }
    }
}
