#nullable enable
#pragma warning disable CS0649 // The library writes these structs.
using Retick.Interop;

namespace Retick
{
    /// <summary>A unit as it stands.</summary>
    public readonly struct UnitInfo
    {
        readonly RetickUnitInfo raw;

        internal UnitInfo(in RetickUnitInfo raw) => this.raw = raw;

        public Vec2 Position => new Vec2(raw.position);
        public Vec2 Facing => new Vec2(raw.facing);
        public float Radius => raw.radius;
        public int Character => (int)raw.character;
        public int Team => (int)raw.team;
        public UnitKind Kind => (UnitKind)raw.kind;
        public int? Owner => raw.owner == uint.MaxValue ? (int?)null : (int)raw.owner;
        public UnitFlags Flags => (UnitFlags)raw.flags;
        public Entity Target => new Entity(raw.target);
        public int Health => raw.health;
        public int MaxHealth => raw.max_health;
        public int Shield => raw.shield;
        public int Mana => raw.mana;
        public int MaxMana => raw.max_mana;
        public int Gold => raw.gold;

        /// <summary>The skill of its plain attack.</summary>
        public int? Attack => raw.attack == uint.MaxValue ? (int?)null : (int)raw.attack;

        /// <summary>Seconds of game time until that is ready.</summary>
        public float AttackCooldown => raw.attack_cooldown;

        public bool IsAlive => (Flags & UnitFlags.Alive) != 0;

        /// <summary>Without fog every team sees it.</summary>
        public bool IsSeenBy(int team) => (uint)team < 32 && (raw.seen_by >> team & 1) != 0;
    }

    /// <summary>A bullet in flight.</summary>
    public readonly struct BulletInfo
    {
        readonly RetickBulletInfo raw;

        internal BulletInfo(in RetickBulletInfo raw) => this.raw = raw;

        public Entity Source => new Entity(raw.source);
        public int Team => (int)raw.team;
        public int? Skill => raw.skill == uint.MaxValue ? (int?)null : (int)raw.skill;
        public float RangeLeft => raw.range_left;

        /// <summary>Its kind, as its row in the effects table.</summary>
        public int Effect => (int)raw.effect;

        /// <summary>Whom it homes on.</summary>
        public Entity Target => new Entity(raw.target);
    }

    /// <summary>One of a unit's skills.</summary>
    public readonly struct Skill
    {
        readonly RetickSkill raw;

        public int Row => (int)raw.row;

        /// <summary>Seconds of game time until it is ready.</summary>
        public float Cooldown => raw.cooldown;
    }

    /// <summary>A buff on a unit.</summary>
    public readonly struct Buff
    {
        readonly RetickBuff raw;

        public int Row => (int)raw.row;
        public int Stacks => (int)raw.stacks;
        public Entity Source => new Entity(raw.source);

        /// <summary>Infinity if it is permanent.</summary>
        public float SecondsLeft => raw.seconds_left;
    }

    /// <summary>Items of one row that a unit has.</summary>
    public readonly struct Item
    {
        readonly RetickItem raw;

        public int Row => (int)raw.row;
        public int Count => (int)raw.count;
        public bool IsWorn => raw.is_worn;
    }

    /// <summary>A quest that a player has taken.</summary>
    public readonly struct Quest
    {
        readonly RetickQuest raw;

        public int Row => (int)raw.row;
        public int Kills => (int)raw.kills;
        public bool IsDone => raw.is_done;
    }

    /// <summary>Where to draw an entity, between the last two ticks.</summary>
    public readonly struct Pose
    {
        readonly RetickPose raw;

        public Vec2 Position => new Vec2(raw.position);
        public Vec2 Facing => new Vec2(raw.facing);

        /// <summary>Its id in this frame.</summary>
        public Entity Entity => new Entity(raw.entity);

        internal int Slot => (int)raw.slot;
    }

    /// <summary>The tick and game time.</summary>
    public readonly struct Time
    {
        readonly RetickTime raw;

        internal Time(in RetickTime raw) => this.raw = raw;

        public ulong Tick => raw.tick;
        public int TickRate => (int)raw.tick_rate;

        /// <summary>Game time, in 65,536ths of a tick.</summary>
        public ulong Now => raw.now;

        /// <summary>How far a tick advances game time. It is 0 during a pause.</summary>
        public float DeltaSeconds => raw.delta_seconds;
    }

    /// <summary>Something that happened. The comment on its <see cref="EventKind"/> says which properties count.</summary>
    public readonly struct Event
    {
        readonly RetickEvent raw;

        internal Event(in RetickEvent raw) => this.raw = raw;

        public EventKind Kind => (EventKind)raw.kind;
        public int Player => (int)raw.player;
        public Entity Entity => new Entity(raw.entity);
        public Entity Other => new Entity(raw.other);
        public Vec2 At => new Vec2(raw.at);
        public Vec2 To => new Vec2(raw.to);
        public int? Row => raw.row == uint.MaxValue ? (int?)null : (int)raw.row;
        public int? Skill => raw.skill == uint.MaxValue ? (int?)null : (int)raw.skill;
        public int Amount => raw.amount;
        public int Absorbed => raw.absorbed;
        public int Count => (int)raw.count;
        public bool IsCritical => raw.critical != 0;
        public float Radius => raw.radius;
        public Refusal Reason => (Refusal)raw.reason;
        public ulong Tick => raw.tick;

        /// <summary>Whether a rollback has undone it, after it was given as predicted.</summary>
        public bool IsWithdrawn => raw.withdrawn != 0;
    }

    /// <summary>Where a battle stands.</summary>
    public readonly struct BattleInfo
    {
        readonly RetickBattleInfo raw;

        internal BattleInfo(in RetickBattleInfo raw) => this.raw = raw;

        public ulong Tick => raw.tick;
        public BattleState State => (BattleState)raw.state;
        public BattleFlags Flags => (BattleFlags)raw.flags;
        public int MapWidth => (int)raw.map_width;
        public int MapHeight => (int)raw.map_height;
        public int HistoryFrames => (int)raw.history_frames;
        public ulong HistoryOldest => raw.history_oldest;
        public ulong HistoryNewest => raw.history_newest;
        public ulong ReplayStart => raw.replay_start;
        public ulong ReplayEnd => raw.replay_end;
        public float Speed => raw.speed;

        /// <summary>How far the clock has come from the tick before to this one, from 0 to 1.</summary>
        public float Fraction => raw.fraction;

        /// <summary>How much game time a rewind could go back by.</summary>
        public float RewindSeconds => raw.rewind_seconds;

        /// <summary>The player at this machine, once a match has given a seat.</summary>
        public int? Player => raw.player == uint.MaxValue ? (int?)null : (int)raw.player;
    }
}
