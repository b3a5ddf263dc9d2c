using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.IO;
using System.Text.Json;
using System.Threading;
using static Retick.Tests.Fights;

namespace Retick.Tests
{
    static class MatchTests
    {
        const ulong Last = 180;

        static string Field(string json, string name) => JsonDocument.Parse(json).RootElement.GetProperty(name).ToString();

        /// <summary>Does a frame, with the seconds since the last, until it says that it is done.</summary>
        static void Until(Func<float, bool> frame)
        {
            var clock = Stopwatch.StartNew();
            for (double before = 0, now = 0; !frame((float)(now - before)); (before, now) = (now, clock.Elapsed.TotalSeconds))
            {
                Assert.That(now < 120, "it ends within two minutes");
                Thread.Sleep(4);
            }
        }

        public static void AMatchAgainstARustBotEndsOnItsChecksum()
        {
            DirectoryInfo desyncs = Directory.CreateTempSubdirectory();
            using var server = new Child(Program.Retick, "serve", "--hall", "127.0.0.1:0", "--relay", "127.0.0.1:0", "--desyncs", desyncs.FullName, "--json");
            string url = Field(server.Line(), "hall");
            using var bot = new Child(Program.Retick, "bot", "--hall", url, "--ticks", $"{Last}", "--json");
            using var battle = new Battle("brawl", new BattleOptions { Threads = 1 });
            using var hall = new Hall(url);
            hall.LogInAsGuest("Sharp");
            hall.Search(battle, new RoomOptions { Fills = true });
            Until(_ => hall.Poll() == HallState.Running);
            battle.JoinMatch(hall, new MatchOptions { LastTick = Last });

            using var binder = new Binder<Entity>(battle, Components.Unit, pose => pose.Entity, (node, pose) => { }, node => { });
            bool hasMoved = false;
            Until(seconds =>
            {
                battle.SetView(new Vec2(0, 0), new Vec2(48, 40));
                battle.Advance(seconds);
                binder.Sync();
                if (!hasMoved && battle.Match.Link == Link.Playing)
                {
                    battle.Send(Input.MoveTo(new Vec2(24.5f, 18.5f)));
                    hasMoved = true;
                }
                return battle.Match.Settled == Last;
            });
            Entity hero = battle.Hero(battle.Info.Player!.Value);
            Assert.Equal(("Sharp", 2), (battle.World.Nickname(hero), binder.Count));
            Assert.That(battle.World.Unit(hero).Position.X is > 9 and < 39, "the hero left its seat");
            Assert.Equal(Field(bot.Output(), "checksum"), $"{battle.Checksum():x16}");
            desyncs.Delete(recursive: true);
        }

        /// <summary>Player 1 casts a fireball and cancels it, and player 0 hears of the second too late.</summary>
        public static void ABinderDropsANodeThatARollbackUndoes()
        {
            using Battle ours = Dungeon(), theirs = Dungeon();
            var peers = new[] { ours, theirs };
            for (int player = 0; player < 2; player++)
            {
                peers[player].AddSystem("cancel", new Query(), (world, batch) =>
                {
                    while (world.NextCustomInput(out int who, out _, out _)) world.Interrupt(world.Read(default, "Roster", $"players.{who}.hero").Entity);
                }, after: "inputs", uses: Uses.World);
                peers[player].StartPeerMatch(player, 2, options: new MatchOptions { Window = 30, PredictsEvents = true, LastTick = 90 });
            }
            var log = new List<string>();
            using var binder = new Binder<int>(ours, Components.Bullet, pose => { log.Add("made"); return 0; }, (node, pose) => { }, node => log.Add("destroyed"));
            for (int frame = 0; frame < 150; frame++)
            {
                if (frame == 10) theirs.Send(Input.Cast(0, Aim.Along(East)));
                if (frame == 25) theirs.Send(Input.Custom(0, default));
                Array.ForEach(peers, peer => peer.Advance(Tick));
                while (ours.World.NextEvent(out Event next))
                {
                    if (next.Kind == EventKind.Shot) log.Add(next.IsWithdrawn ? "withdrawn" : "shot");
                }
                binder.Sync();
                theirs.ReceivePacket(ours.Packet());
                if (frame is < 24 or > 44) ours.ReceivePacket(theirs.Packet());
            }
            Assert.Equal("shot made withdrawn destroyed", string.Join(" ", log));
            Assert.Equal((90ul, theirs.Checksum()), (ours.Match.Settled, ours.Checksum()));
        }
    }
}
