#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;
using System.Threading;
using Retick.Interop;

namespace Retick
{
    /// <summary>What a battle is made from, beside its scenario. Null and 0 leave the choice to the scenario or the library.</summary>
    public sealed class BattleOptions
    {
        /// <summary>A folder or a workbook.</summary>
        public string? Tables { get; set; }
        public string? Map { get; set; }
        public string? CollisionLayer { get; set; }
        public ulong? Seed { get; set; }
        public int Units { get; set; }

        /// <summary>How many threads a step may use, counting the caller's. 0 is one for each core.</summary>
        public int Threads { get; set; }
        public int HistoryFrames { get; set; }
        public float RewindSeconds { get; set; }

        /// <summary>The most bytes that the history may take, and as many the rewinder.</summary>
        public long Budget { get; set; }

        /// <summary>If set, only <see cref="Battle.Record"/> keeps ticks, and a step that fails is not undone.</summary>
        public bool IsManual { get; set; }

        /// <summary>Files by their paths. If there are any, the disk is not touched.</summary>
        public Dictionary<string, byte[]> Files { get; } = new Dictionary<string, byte[]>();
    }

    /// <summary>
    /// One fight, with its clock, its history and its threads. One thread at a time may use it. It has no
    /// finalizer, which could free columns that a span still shows, so dispose of it.
    /// </summary>
    public sealed unsafe partial class Battle : IDisposable
    {
        RetickBattle* handle;

        /// <summary>The first exception of a callback that has not been passed on.</summary>
        Exception? thrown;

        /// <summary>Makes a battle from a built-in scenario, a TOML file, a packed file or a replay.</summary>
        public Battle(string scenario, BattleOptions? options = null)
        {
            if (IntPtr.Size != 8) throw new PlatformNotSupportedException("Retick needs a 64-bit process.");
            if (Native.retick_api_level() < Native.RETICK_API_LEVEL)
                throw new DllNotFoundException("The retick_capi library is older than this package.");
            options ??= new BattleOptions();
            using var arena = new Arena();
            RetickFile[] files = options.Files
                .Select(file => new RetickFile { path = arena.Text(file.Key), data = arena.Copy<byte>(file.Value), data_size = (nuint)file.Value.Length })
                .ToArray();
            ulong seed = options.Seed ?? 0;
            var config = new RetickConfig
            {
                size = (nuint)sizeof(RetickConfig),
                scenario = arena.Text(scenario),
                tables = arena.Text(options.Tables),
                map = arena.Text(options.Map),
                collision_layer = arena.Text(options.CollisionLayer),
                seed = options.Seed == null ? null : &seed,
                budget = checked((nuint)options.Budget),
                units = checked((uint)options.Units),
                threads = checked((uint)options.Threads),
                history_frames = checked((uint)options.HistoryFrames),
                rewind_seconds = options.RewindSeconds,
                files = arena.Copy<RetickFile>(files),
                file_count = (nuint)files.Length,
                flags = options.IsManual ? 0 : (uint)ConfigFlags.Automatic,
            };
            RetickBattle* battle;
            RetickWorld* world;
            Check(Native.retick_battle_create(&config, &battle));
            handle = battle;
            Check(Native.retick_battle_world(battle, &world));
            World = new World(this, world);
        }

        public World World { get; }

        internal RetickBattle* Handle => handle != null ? handle : throw new ObjectDisposedException(nameof(Battle));

        /// <summary>The handle, for a call that may move columns.</summary>
        internal RetickBattle* Editable
        {
            get
            {
                World.EndBatches();
                return Handle;
            }
        }

        internal void NoteThrown(Exception exception) => Interlocked.CompareExchange(ref thrown, exception, null);

        internal RetickException Failure(int status) =>
            new RetickException(status, status == Native.RETICK_ERROR_SYSTEM ? Interlocked.Exchange(ref thrown, null) : null);

        internal void Check(int status)
        {
            if (status != Native.RETICK_OK) throw Failure(status);
        }

        RetickBattleInfo RawInfo
        {
            get
            {
                var info = new RetickBattleInfo { size = (nuint)sizeof(RetickBattleInfo) };
                Check(Native.retick_battle_info(Handle, &info));
                return info;
            }
        }

        public BattleInfo Info => new BattleInfo(RawInfo);

        /// <summary>What in the scenario's files deserves a second look.</summary>
        public string Warnings => Utf8.Read(RawInfo.warnings);

        /// <summary>A hash of the whole state, the same as in Rust and on every platform.</summary>
        public ulong Checksum()
        {
            ulong checksum;
            Check(Native.retick_battle_checksum(Handle, &checksum));
            return checksum;
        }

        /// <summary>A player's hero, living or dead, or none if the player has none.</summary>
        public Entity Hero(int player = 0)
        {
            ulong hero = 0;
            int status = Native.retick_battle_hero(Handle, (uint)player, &hero);
            if (status != Native.RETICK_ERROR_MISSING) Check(status);
            return new Entity(hero);
        }

        /// <summary>Sends an input for the next tick. In a match it is always the local player's.</summary>
        public void Send(Input input, int player = 0)
        {
            fixed (Entity* units = input.Units)
            fixed (byte* data = input.Data, name = Utf8.Of(input.Name))
            {
                RetickInput raw = input.Raw;
                raw.units = (ulong*)units;
                raw.data = data;
                raw.name = name;
                (raw.player, raw.unit_count, raw.data_size) = ((uint)player, (nuint)input.Units.Length, (nuint)input.Data.Length);
                Check(Native.retick_battle_send(Handle, &raw));
            }
        }

        /// <summary>Sends what a scripted player would do now, as `retick bot` does.</summary>
        public void SendScripted(int player = 0) => Check(Native.retick_battle_send_scripted(Handle, (uint)player));

        /// <summary>Lets the host's time pass, and gives how many new ticks were played. Call it once a frame.</summary>
        public int Advance(float seconds)
        {
            uint ticks;
            Check(Native.retick_battle_advance(Editable, seconds, &ticks));
            return (int)ticks;
        }

        /// <summary>Plays exactly one tick, whatever the clock says.</summary>
        public void Step() => Check(Native.retick_battle_step(Editable));

        /// <summary>Ends the recording, commits the stream, waits for the threads and frees the battle.</summary>
        public void Dispose()
        {
            if (handle == null) return;
            Check(Native.retick_battle_destroy(Editable));
            handle = null;
            World.Close();
            registrations.ForEach(registration => registration.Free());
        }
    }
}
