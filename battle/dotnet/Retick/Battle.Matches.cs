#nullable enable
using System;
using Retick.Interop;

namespace Retick
{
    /// <summary>How to play a match.</summary>
    public sealed class MatchOptions
    {
        /// <summary>The most ticks to predict, up to 60. 0 is plain lockstep.</summary>
        public int Window { get; set; } = 8;

        /// <summary>The fewest ticks between sending an input and seeing it, up to 60.</summary>
        public int InputDelay { get; set; } = 1;

        /// <summary>Whether events come as soon as they are predicted, and again as withdrawn if a rollback undoes them.</summary>
        public bool PredictsEvents { get; set; }

        /// <summary>A tick at which the simulation stops, so that all the worlds can be compared; 0 is none.</summary>
        public ulong LastTick { get; set; }

        internal unsafe RetickMatchConfig Raw => new RetickMatchConfig
        {
            size = (nuint)sizeof(RetickMatchConfig),
            last_tick = LastTick,
            window = (uint)Window,
            input_delay = (uint)InputDelay,
            flags = (uint)((Window == 0 ? MatchFlags.Lockstep : 0)
                | (InputDelay == 0 ? MatchFlags.NoInputDelay : 0)
                | (PredictsEvents ? MatchFlags.PredictedEvents : 0)),
        };
    }

    /// <summary>Where a match stands. Between peers, the measures of the connection are 0.</summary>
    public readonly struct MatchInfo
    {
        readonly RetickMatchInfo raw;

        internal unsafe MatchInfo(in RetickMatchInfo raw) => (this.raw, Reason) = (raw, Utf8.Read(raw.reason));

        public Link Link => (Link)raw.link;
        public ulong Rollbacks => raw.rollbacks;
        public ulong Resimulated => raw.resimulated;
        public ulong Stalls => raw.stalls;
        public int InputDelay => (int)raw.input_delay;
        public float PingSeconds => raw.ping_seconds;
        public float PacketLoss => raw.packet_loss;

        /// <summary>The latest tick that no late input can change.</summary>
        public ulong Settled => raw.settled;

        /// <summary>Why the link is closed, or "".</summary>
        public string Reason { get; }
    }

    /// <summary>Something that happened to the match, outside the fight.</summary>
    public readonly struct News
    {
        internal unsafe News(in RetickNews raw) =>
            (Kind, Player, Tick, Text) = ((NewsKind)raw.kind, (int)raw.player, raw.tick, Utf8.Read(raw.text));

        public NewsKind Kind { get; }
        public int Player { get; }
        public ulong Tick { get; }
        public string Text { get; }
    }

    // Matches, through a relay or between peers.
    public sealed unsafe partial class Battle
    {
        /// <summary>Takes the battle, as it was made, into the match of the room that the hall has found running.</summary>
        public void JoinMatch(Hall hall, MatchOptions? options = null)
        {
            RetickMatchConfig config = (options ?? new MatchOptions()).Raw;
            Check(Native.retick_match_join(Editable, hall.Handle, &config));
        }

        /// <summary>
        /// Takes the battle into a match with no relay. In each frame, pass what has arrived to
        /// <see cref="ReceivePacket"/>, advance, and send <see cref="Packet"/> to every other peer.
        /// </summary>
        public void StartPeerMatch(int player, int players, string? name = null, MatchOptions? options = null, ReadOnlySpan<byte> data = default)
        {
            RetickMatchConfig config = (options ?? new MatchOptions()).Raw;
            (config.player, config.players, config.data_size) = ((uint)player, (uint)players, (nuint)data.Length);
            fixed (byte* text = Utf8.Of(name), bytes = data)
            {
                config.name = text;
                config.data = bytes;
                Check(Native.retick_peer_start(Editable, &config));
            }
        }

        /// <summary>What to send to every other peer, in `room` if it fits. Any packet may be lost, doubled or overtaken.</summary>
        public Span<byte> Packet(Span<byte> room = default)
        {
            void* data;
            nuint size;
            Check(Native.retick_peer_packet(Handle, &data, &size));
            room = (int)size <= room.Length ? room.Slice(0, (int)size) : new byte[(int)size];
            new ReadOnlySpan<byte>(data, room.Length).CopyTo(room);
            return room;
        }

        public void ReceivePacket(ReadOnlySpan<byte> packet)
        {
            fixed (byte* data = packet) Check(Native.retick_peer_receive(Handle, data, (nuint)packet.Length));
        }

        /// <summary>Goes on without a peer whose connection is lost. Until then the match waits for it.</summary>
        public void DropPeer(int player) => Check(Native.retick_peer_drop(Handle, (uint)player));

        /// <summary>Predicts only what is in or near this rectangle of cells. It does nothing outside a match.</summary>
        public void SetView(Vec2 min, Vec2 max) => Check(Native.retick_battle_set_view(Editable, min.Raw, max.Raw));

        /// <summary>Predicts the whole world again.</summary>
        public void ClearView() => Check(Native.retick_battle_clear_view(Editable));

        public MatchInfo Match
        {
            get
            {
                var info = new RetickMatchInfo { size = (nuint)sizeof(RetickMatchInfo) };
                Check(Native.retick_match_info(Handle, &info));
                return new MatchInfo(info);
            }
        }

        public bool NextNews(out News news)
        {
            var raw = new RetickNews { size = (nuint)sizeof(RetickNews) };
            Check(Native.retick_match_next_news(Handle, &raw));
            news = new News(raw);
            return news.Kind != NewsKind.None;
        }

        /// <summary>Gives up the seat. Go on advancing until the link is closed, or between peers send a few more packets.</summary>
        public void LeaveMatch() => Check(Native.retick_match_leave(Handle));
    }
}
