#nullable enable
using System;
using Retick.Interop;

namespace Retick
{
    /// <summary>What an attack or a skill is aimed at. The default is the way that the hero faces.</summary>
    public readonly struct Aim
    {
        internal readonly AimKind Kind;
        internal readonly Vec2 Vector;
        internal readonly Entity Unit;

        Aim(AimKind kind, Vec2 vector, Entity unit) => (Kind, Vector, Unit) = (kind, vector, unit);

        public static Aim Along(Vec2 direction) => new Aim(AimKind.Direction, direction, default);
        public static Aim At(Vec2 point) => new Aim(AimKind.Point, point, default);
        public static Aim At(Entity unit) => new Aim(AimKind.Unit, default, unit);
    }

    /// <summary>What units are to do until it is carried out or replaced.</summary>
    public readonly struct Order
    {
        internal readonly RetickOrder Raw;

        Order(OrderKind kind, Vec2 point = default, Entity target = default) =>
            Raw = new RetickOrder { kind = (uint)kind, point = point.Raw, target = target.Bits };

        public OrderKind Kind => (OrderKind)Raw.kind;
        public Vec2 Point => new Vec2(Raw.point);
        public Entity Target => new Entity(Raw.target);

        public static Order Move(Vec2 to) => new Order(OrderKind.Move, to);
        public static Order AttackMove(Vec2 to) => new Order(OrderKind.AttackMove, to);
        public static Order Patrol(Vec2 to) => new Order(OrderKind.Patrol, to);
        public static Order Attack(Entity enemy) => new Order(OrderKind.Attack, target: enemy);
        public static Order Guard(Entity friend) => new Order(OrderKind.Guard, target: friend);
        public static Order Hold => new Order(OrderKind.Hold);
        public static Order Stop => new Order(OrderKind.Stop);
        public static Order Follow => new Order(OrderKind.Follow);
    }

    /// <summary>One thing that a player does. It is a message, not a held state: a move holds until the next.</summary>
    public ref struct Input
    {
        internal RetickInput Raw;
        internal ReadOnlySpan<Entity> Units;
        internal ReadOnlySpan<byte> Data;
        internal string? Name;

        unsafe Input(InputKind kind, int number = 0, Aim aim = default)
        {
            this = default;
            Raw = new RetickInput
            {
                size = (nuint)sizeof(RetickInput),
                kind = (uint)kind,
                number = (uint)number,
                aim = (uint)aim.Kind,
                vector = aim.Vector.Raw,
                entity = aim.Unit.Bits,
            };
        }

        public static Input Enter(string name, ReadOnlySpan<byte> data = default) => new Input(InputKind.Enter) { Name = name, Data = data };
        public static Input Join(string name, ReadOnlySpan<byte> data = default) => new Input(InputKind.Join) { Name = name, Data = data };
        public static Input Leave => new Input(InputKind.Leave);
        public static Input Move(Vec2 direction) => new Input(InputKind.Move, aim: Aim.Along(direction));
        public static Input MoveTo(Vec2 point) => new Input(InputKind.MoveTo, aim: Aim.At(point));
        public static Input Stop => new Input(InputKind.Stop);
        public static Input Attack(Aim aim = default) => new Input(InputKind.Attack, aim: aim);
        public static Input Cast(int slot, Aim aim = default) => new Input(InputKind.Cast, slot, aim);
        public static Input Use(int item) => new Input(InputKind.Use, item);
        public static Input Buy(Entity npc, int item) => new Input(InputKind.Buy, item, Aim.At(npc));
        public static Input Talk(Entity npc) => new Input(InputKind.Talk, aim: Aim.At(npc));
        public static Input Pause => new Input(InputKind.Pause);
        public static Input Resume => new Input(InputKind.Resume);

        /// <summary>An input of the game's own, for <see cref="World.NextCustomInput"/>. Its sort is up to 65,535.</summary>
        public static Input Custom(int sort, ReadOnlySpan<byte> data) => new Input(InputKind.Custom, sort) { Data = data };

        /// <summary>Makes units one of the player's 16 control groups.</summary>
        public static Input SetGroup(int group, ReadOnlySpan<Entity> units) => new Input(InputKind.SetGroup, group) { Units = units };

        public static Input OrderUnits(ReadOnlySpan<Entity> units, Order order, bool isQueued = false)
        {
            var input = new Input(KindOf(order)) { Units = units };
            (input.Raw.vector, input.Raw.entity) = (order.Raw.point, order.Raw.target);
            input.Raw.flags = isQueued ? (uint)SendFlags.Queued : 0;
            return input;
        }

        public static Input OrderGroup(int group, Order order, bool isQueued = false)
        {
            Input input = OrderUnits(default, order, isQueued);
            input.Raw.number = (uint)group;
            input.Raw.flags |= (uint)SendFlags.ToGroup;
            return input;
        }

        static InputKind KindOf(Order order) => order.Kind switch
        {
            OrderKind.Move => InputKind.OrderMove,
            OrderKind.AttackMove => InputKind.OrderAttackMove,
            OrderKind.Patrol => InputKind.OrderPatrol,
            OrderKind.Attack => InputKind.OrderAttack,
            OrderKind.Guard => InputKind.OrderGuard,
            OrderKind.Hold => InputKind.OrderHold,
            OrderKind.Stop => InputKind.OrderStop,
            OrderKind.Follow => InputKind.OrderFollow,
            _ => throw new ArgumentException("The order has no kind."),
        };
    }
}
