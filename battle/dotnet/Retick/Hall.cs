#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;
using Retick.Interop;
using static Retick.RetickException;

namespace Retick
{
    /// <summary>The room that a user searches for, makes or joins. Its rules are those of a battle.</summary>
    public sealed class RoomOptions
    {
        /// <summary>The game's name, or null for that of the `retick` program.</summary>
        public string? Game { get; set; }
        public int Players { get; set; } = 2;

        /// <summary>The fewest that a search settles for when its time is up; 0 is all.</summary>
        public int MinPlayers { get; set; }

        /// <summary>Into how many teams the hall sorts the players; 0 is none.</summary>
        public int Teams { get; set; }
        public int? Team { get; set; }
        public string? Password { get; set; }

        /// <summary>A code that so many friends share, so that a search seats them together.</summary>
        public (string Code, int Size)? Party { get; set; }
        public int TimeoutSeconds { get; set; }

        /// <summary>Whether a search may also take a free seat in a match that is under way.</summary>
        public bool Fills { get; set; }
        public bool IsSpectator { get; set; }

        /// <summary>Bytes of the game's own, with which the player enters.</summary>
        public byte[] Data { get; set; } = Array.Empty<byte>();

        /// <summary>What the room says of itself. A search meets only equal ones.</summary>
        public Dictionary<string, string> Properties { get; } = new Dictionary<string, string>();

        internal static unsafe RetickProperty* Copy(IReadOnlyDictionary<string, string> properties, Arena arena) =>
            arena.Copy<RetickProperty>(properties.Select(it => new RetickProperty { key = arena.Text(it.Key), value = arena.Text(it.Value) }).ToArray());

        internal unsafe RetickRoomRequest Raw(Arena arena) => new RetickRoomRequest
        {
            size = (nuint)sizeof(RetickRoomRequest),
            game = arena.Text(Game),
            properties = Copy(Properties, arena),
            property_count = (nuint)Properties.Count,
            password = arena.Text(Password),
            party = arena.Text(Party?.Code),
            party_size = (uint)(Party?.Size ?? 0),
            data = arena.Copy<byte>(Data),
            data_size = (nuint)Data.Length,
            players = (uint)Players,
            min_players = (uint)MinPlayers,
            teams = (uint)Teams,
            team = (uint)(Team ?? 0),
            timeout_seconds = (uint)TimeoutSeconds,
            flags = (uint)((Fills ? RoomFlags.Fill : 0) | (IsSpectator ? RoomFlags.Spectator : 0) | (Team != null ? RoomFlags.OnTeam : 0)),
        };
    }

    /// <summary>One user's line to a hall. No call blocks: each request is answered in a later <see cref="Poll"/>.</summary>
    public sealed unsafe class Hall : IDisposable
    {
        RetickHall* handle;

        public Hall(string url)
        {
            RetickHall* hall;
            fixed (byte* text = Utf8.Of(url)) Check(Native.retick_hall_create(text, &hall));
            handle = hall;
        }

        internal RetickHall* Handle => handle != null ? handle : throw new ObjectDisposedException(nameof(Hall));

        /// <summary>Takes the answers that have come. A request that failed, or a search that ended with no match, throws once.</summary>
        public HallState Poll()
        {
            uint state;
            Check(Native.retick_hall_poll(Handle, &state));
            return (HallState)state;
        }

        /// <summary>What the hall has said, such as `room.members.0.name`, `rooms.0.id` or `events`.</summary>
        public Datum Read(string path)
        {
            RetickDatum datum = Datum.Blank;
            fixed (byte* steps = Utf8.Of(path)) Check(Native.retick_hall_read(Handle, steps, &datum));
            return new Datum(datum);
        }

        /// <summary>The same key is the same user again, who can take a seat back after a crash, so make it long and random.</summary>
        public void LogInAsGuest(string name, string? key = null)
        {
            fixed (byte* shown = Utf8.Of(name), secret = Utf8.Of(key)) Check(Native.retick_hall_log_in_as_guest(Handle, shown, secret));
        }

        /// <summary>Logs in with a token that the game's backend got from the hall.</summary>
        public void UseToken(string token)
        {
            fixed (byte* text = Utf8.Of(token)) Check(Native.retick_hall_use_token(Handle, text));
        }

        /// <summary>The battle must already have all its types, systems and seams, since only players with the same rules meet.</summary>
        public void Search(Battle battle, RoomOptions? options = null)
        {
            using var arena = new Arena();
            RetickRoomRequest request = (options ?? new RoomOptions()).Raw(arena);
            Check(Native.retick_hall_search(Handle, battle.Handle, &request));
        }

        public void CreateRoom(Battle battle, RoomOptions? options = null)
        {
            using var arena = new Arena();
            RetickRoomRequest request = (options ?? new RoomOptions()).Raw(arena);
            Check(Native.retick_hall_create_room(Handle, battle.Handle, &request));
        }

        public void JoinRoom(Battle battle, string room, RoomOptions? options = null)
        {
            using var arena = new Arena();
            RetickRoomRequest request = (options ?? new RoomOptions()).Raw(arena);
            Check(Native.retick_hall_join_room(Handle, battle.Handle, arena.Text(room), &request));
        }

        /// <summary>Asks for the public rooms of a game, or of all, which <see cref="Read"/> then has under `rooms`.</summary>
        public void ListRooms(string? game = null)
        {
            fixed (byte* text = Utf8.Of(game)) Check(Native.retick_hall_list_rooms(Handle, text));
        }

        /// <summary>Sets these properties of the user's own room, before its start.</summary>
        public void SetProperties(IReadOnlyDictionary<string, string> properties)
        {
            using var arena = new Arena();
            var copy = new Dictionary<string, string>(properties);
            Check(Native.retick_hall_set_properties(Handle, RoomOptions.Copy(copy, arena), (nuint)copy.Count));
        }

        /// <summary>Starts the match of the user's own room.</summary>
        public void Start() => Check(Native.retick_hall_start(Handle));

        /// <summary>Closes the user's own room, for everyone in it.</summary>
        public void Dismiss() => Check(Native.retick_hall_dismiss(Handle));

        /// <summary>Leaves the room, or else ends the search.</summary>
        public void Leave() => Check(Native.retick_hall_leave(Handle));

        /// <summary>A match that was joined through the hall plays on.</summary>
        public void Dispose()
        {
            Check(Native.retick_hall_destroy(handle));
            handle = null;
        }
    }
}
