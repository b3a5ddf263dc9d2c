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
        const ulong FewestTicks = 180;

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

        /// <summary>The report of `retick replay`. Its warning that the file is not finished is left unread.</summary>
        static string ReportOn(params string[] arguments)
        {
            var start = new ProcessStartInfo(Program.Retick) { RedirectStandardOutput = true, RedirectStandardError = true };
            Array.ForEach(new[] { "replay", "--json" }, start.ArgumentList.Add);
            Array.ForEach(arguments, start.ArgumentList.Add);
            using Process process = Process.Start(start)!;
            return process.StandardOutput.ReadToEnd();
        }

        /// <summary>The match has no end to be late for. The bot's replay holds the bot's own checksums, which playing it checks.</summary>
        public static void AMatchAgainstARustBotAgreesWithItsChecksums()
        {
            DirectoryInfo folder = Directory.CreateTempSubdirectory();
            string replay = Path.Combine(folder.FullName, "bot.replay");
            using var server = new Child(Program.Retick, "serve", "--hall", "127.0.0.1:0", "--relay", "127.0.0.1:0", "--desyncs", folder.FullName, "--json");
            string url = Field(server.Line(), "hall");
            // A bot that is killed leaves its guest's key among the temporary files.
            using var bot = new Child("env", $"TMPDIR={folder.FullName}", Program.Retick, "bot", "--hall", url, "--ticks", "1000000", "--record", replay, "--json");
            using var battle = new Battle("brawl", new BattleOptions { Threads = 1 });
            using var hall = new Hall(url);
            hall.LogInAsGuest("Sharp");
            hall.Search(battle, new RoomOptions { Fills = true });
            Until(_ => hall.Poll() == HallState.Running);
            battle.JoinMatch(hall);

            using var binder = new Binder<Entity>(battle, Components.Unit, pose => pose.Entity, (node, pose) => { }, node => { });
            bool hasLeftItsSeat = false;
            ulong sendAt = 0;
            void Frame(float elapsed)
            {
                battle.SetView(new Vec2(0, 0), new Vec2(48, 40));
                battle.Advance(elapsed);
                binder.Sync();
                if (hasLeftItsSeat || battle.Match.Link != Link.Playing) return;
                // A hero whose input comes late may have been struck down, so it is sent again.
                if (battle.Match.Settled >= sendAt)
                {
                    battle.Send(Input.MoveTo(new Vec2(24.5f, 18.5f)));
                    sendAt = battle.Match.Settled + 60;
                }
                // It must walk, since the bot can also knock it about, and further than a prediction reaches.
                Entity own = battle.Hero(battle.Info.Player!.Value);
                hasLeftItsSeat = !own.IsNone
                    && battle.World.Get(own, Components.Animation).Clip == Clip.Walk
                    && battle.World.Unit(own).Position.X is > 11 and < 37;
            }
            string report = "";
            Until(seconds =>
            {
                Frame(seconds);
                if (!hasLeftItsSeat || battle.Match.Settled < FewestTicks) return false;
                report = ReportOn(replay);
                return report.Contains("first_tick") && battle.Match.Settled >= ulong.Parse(Field(report, "first_tick"));
            });
            Entity hero = battle.Hero(battle.Info.Player!.Value);
            Assert.Equal(("Sharp", 2), (battle.World.Nickname(hero), binder.Count));

            // With a view, the checksum is that of the settled tick.
            (ulong tick, ulong checksum) = (battle.Match.Settled, battle.Checksum());
            Until(seconds =>
            {
                Frame(seconds);
                report = ReportOn(replay);
                Assert.That(report.Contains("\"exact\":true"), $"the bot's replay is exact: {report}");
                return ulong.Parse(Field(report, "last_tick")) >= tick;
            });
            Assert.Equal(Field(ReportOn(replay, "--to", $"{tick}"), "checksum"), $"{checksum:x16}");
            folder.Delete(recursive: true);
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
