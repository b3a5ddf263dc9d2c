using System;
using System.Collections.Generic;
using System.IO;
using System.Text;
using static Retick.Tests.Fights;

namespace Retick.Tests
{
    static class FightTests
    {
        public static void SystemsInCSharpGiveTheChecksumsOfTheirTwinsInRust()
        {
            using Embers game = new Embers(threads: 2), copy = new Embers(threads: 2);
            string lines = $"{game.Play(300)} hits\n" + game.Report("played");
            game.Battle.Seek(200);
            lines += game.Report("restored");
            copy.Battle.Load(game.Battle.Save());
            copy.Play(300);
            using var twin = new Child(Program.Embers);
            Assert.Equal(twin.Output(), lines + copy.Report("loaded and played on"));
        }

        public static void AFrameWithSystemsASeamABinderAndAHudAllocatesNothing()
        {
            using var game = new Embers(threads: 1);
            Battle battle = game.Battle;
            int hits = 0, moves = 0;
            battle.SetSeam(SeamKind.Damage, "doubled", (world, call) => call.Result *= 2);
            using var binder = new Binder<int>(battle, Components.Unit, pose => 0, (node, pose) => moves++, node => { });
            void Frames(int count)
            {
                Span<Skill> room = stackalloc Skill[8];
                for (int frame = 0; frame < count; frame++)
                {
                    battle.World.Affect(battle.Hero(), battle.Hero(), Affect.Damage, 2);
                    hits += game.Play(battle.Info.Tick + 1);
                    battle.Advance(0);
                    binder.Sync();
                    game.HealthOfMonsters();
                    battle.World.Random(1, "roll");
                    battle.World.Set(battle.Hero(), Components.Facing, East);
                    Assert.Equal(6, battle.World.Skills(battle.Hero(), room).Length);
                    Assert.Equal(120, battle.World.Unit(battle.Hero()).MaxMana);
                }
            }
            // A method's first call may allocate.
            Frames(30);
            (hits, moves) = (0, 0);
            long before = GC.GetAllocatedBytesForCurrentThread();
            Frames(40);
            long allocated = GC.GetAllocatedBytesForCurrentThread() - before;
            Assert.Equal(0, allocated);
            Assert.That(hits > 0 && moves > 0, "the frames had work");
        }

        public static void AHudReadsManaCooldownsBagsAndRows()
        {
            using Battle battle = Dungeon();
            World world = battle.World;
            Entity hero = battle.Hero();
            battle.Send(Input.Cast(0, Aim.Along(East)));
            world.Give(hero, world.FindRow(Table.Items, "antidote"), count: 2);
            world.Affect(hero, hero, Affect.Buff, world.FindRow(Table.Buffs, "chilled"));
            battle.Step(30);
            Assert.That(world.Unit(hero).Mana is >= 90 and < 100, "the fireball cost mana");
            Assert.Equal(world.Unit(hero).Mana, world.Read(hero, "Caster", "mana").Integer);
            Assert.That(world.Skills(hero)[0].Cooldown > 4, "it cools down");
            Assert.Equal("Fireball", world.ReadRow(Table.Skills, world.Skills(hero)[0].Row, "name").Text);
            Assert.Equal(("antidote", 2), (world.RowId(Table.Items, world.Items(hero)[1].Row), world.Items(hero)[1].Count));
            Assert.Equal("chilled", world.RowId(Table.Buffs, world.Buffs(hero)[0].Row));
            var bullets = new List<string>();
            foreach (Batch batch in world.Query(new Query(Components.Bullet.With)))
                bullets.Add(world.RowId(Table.Effects, world.Bullet(batch.Entities[0]).Effect));
            Assert.Equal("fire_orb", string.Join(" ", bullets));

            Entity recruit = world.SpawnUnit(world.FindRow(Table.Characters, "squire"), 0, new Vec2(20.5f, 9.5f), owner: 0);
            battle.Send(Input.SetGroup(2, new[] { recruit }));
            battle.Send(Input.OrderGroup(2, Order.Move(new Vec2(9, 9))));
            battle.Send(Input.OrderUnits(new[] { recruit }, Order.Guard(hero), isQueued: true));
            battle.Step();
            Assert.Equal((new Vec2(9, 9), hero), (world.Orders(recruit)[0].Point, world.Orders(recruit)[1].Target));
        }

        public static void ContentComesFromMemory()
        {
            var options = new BattleOptions { Threads = 1 };
            options.Files["yard.toml"] = Encoding.UTF8.GetBytes("map = 'yard.map'\ntables = 'tables'\nteam.name = 'red'");
            options.Files["yard.map"] = Encoding.UTF8.GetBytes("height 2\nwidth 3\nmap\n.@.\n...");
            options.Files["tables/characters.csv"] = Encoding.UTF8.GetBytes("id,kind,health,x_title\nscout,monster,10,Späher");
            using var battle = new Battle("yard.toml", options);
            World world = battle.World;
            Assert.Equal("Späher", world.ReadRow(Table.Characters, 0, "x_title").Text);
            Assert.Equal("0 1 0 0 0 0", string.Join(" ", world.Cells(Layer.Walls, 0, 0, 3, 2).ToArray()));
            Vec2 from = new Vec2(0.5f, 0.5f), to = new Vec2(2.5f, 0.5f);
            Assert.That(world.CastLine(Line.Sight, from, to) < 1, "the wall stops sight");
            Assert.Equal(4, world.FindPath(from, to, 0.4f).Length);
        }

        enum Mood : byte { Calm, Wild }

        struct Inner
        {
            public bool Flag;
            [Angle] public float Turn;
        }

        unsafe struct Mixed
        {
            public bool On;
            public Mood Mood;
            public double Mass { get; set; }
            public Inner Inner;
            public fixed short Path[3];
        }

        public static unsafe void AStructIsDescribedFieldByField()
        {
            using Battle battle = Dungeon();
            DataType<Mixed> mixed = battle.DefineComponent<Mixed>();
            DataType marked = battle.DefineTag("Marked");
            var value = new Mixed { On = true, Mood = Mood.Wild, Mass = 2.5, Inner = new Inner { Flag = true, Turn = 0.5f } };
            value.Path[2] = -7;
            Entity entity = battle.World.Spawn(mixed, value);
            battle.World.Insert(entity, marked);
            battle.Load(battle.Save());
            double[] read = Array.ConvertAll(new[] { "On", "Mood", "Mass", "Inner_Flag", "Inner_Turn", "Path.2" }, path => battle.World.Read(entity, "Mixed", path).Number);
            Assert.Equal("1 1 2.5 1 0.5 -7", string.Join(" ", read));
            Assert.That(battle.World.Has(entity, marked) && !battle.World.Has(battle.Hero(), marked), "only it is marked");
        }

        public static void ABinderFollowsARewindAndAReplayEndsWhereItsFightDid()
        {
            using Battle battle = Dungeon();
            string path = Path.Combine(Directory.CreateTempSubdirectory().FullName, "fight.replay");
            var log = new StringBuilder();
            using var binder = new Binder<string>(battle, Components.Bullet, pose => log.Append('+').ToString(), (node, pose) => { }, node => log.Append('-'));
            void Play(int frames)
            {
                for (int frame = 0; frame < frames; frame++)
                {
                    battle.Advance(Tick);
                    binder.Sync();
                }
            }
            battle.StartRecording(path);
            battle.Send(Input.Cast(0, Aim.Along(East)));
            Play(30);
            battle.FinishRecording();
            ulong end = battle.Checksum();
            battle.Speed = -1;
            Play(40);
            Assert.Equal(("+-", 0ul), (log.ToString(), battle.Info.Tick));
            battle.Speed = 1;
            battle.OpenReplay(path);
            Play(40);
            Assert.Equal(("+-+", end, (string?)null), (log.ToString(), battle.Checksum(), battle.ReplayDivergence));
            Directory.Delete(Path.GetDirectoryName(path)!, recursive: true);
        }
    }
}
