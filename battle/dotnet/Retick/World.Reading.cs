#nullable enable
using System;
using Retick.Interop;

namespace Retick
{
    // What a HUD and a renderer read. A method that lists fills the `room` that it is given, and allocates
    // an array only if that is too small.
    public sealed unsafe partial class World
    {
        /// <summary>A unit, living or dead.</summary>
        public UnitInfo Unit(Entity unit)
        {
            var info = new RetickUnitInfo { size = (nuint)sizeof(RetickUnitInfo) };
            Check(Native.retick_world_unit(Handle, unit.Bits, &info));
            return new UnitInfo(info);
        }

        public BulletInfo Bullet(Entity bullet)
        {
            var info = new RetickBulletInfo { size = (nuint)sizeof(RetickBulletInfo) };
            Check(Native.retick_world_bullet(Handle, bullet.Bits, &info));
            return new BulletInfo(info);
        }

        /// <summary>Its player's name if it is a player's hero, else its own nickname, else its character's name.</summary>
        public string Nickname(Entity unit)
        {
            byte* name;
            Check(Native.retick_world_nickname(Handle, unit.Bits, &name));
            return Utf8.Read(name);
        }

        public bool AreEnemies(Entity unit, Entity other)
        {
            bool areEnemies;
            Check(Native.retick_world_are_enemies(Handle, unit.Bits, other.Bits, &areEnemies));
            return areEnemies;
        }

        /// <summary>The skills of a unit's present phase, by slot.</summary>
        public Span<Skill> Skills(Entity unit, Span<Skill> room = default)
        {
            nuint count;
            fixed (Skill* first = room)
                Check(Native.retick_world_skills(Handle, unit.Bits, (RetickSkill*)first, (nuint)room.Length, &count));
            return Fits(ref room, count) ? room : Skills(unit, room);
        }

        /// <summary>A unit's buffs, oldest first.</summary>
        public Span<Buff> Buffs(Entity unit, Span<Buff> room = default)
        {
            nuint count;
            fixed (Buff* first = room)
                Check(Native.retick_world_buffs(Handle, unit.Bits, (RetickBuff*)first, (nuint)room.Length, &count));
            return Fits(ref room, count) ? room : Buffs(unit, room);
        }

        /// <summary>What a unit wears, and then what is in its bag.</summary>
        public Span<Item> Items(Entity unit, Span<Item> room = default)
        {
            nuint count;
            fixed (Item* first = room)
                Check(Native.retick_world_items(Handle, unit.Bits, (RetickItem*)first, (nuint)room.Length, &count));
            return Fits(ref room, count) ? room : Items(unit, room);
        }

        /// <summary>A unit's standing order, and then those that are queued.</summary>
        public Span<Order> Orders(Entity unit, Span<Order> room = default)
        {
            nuint count;
            fixed (Order* first = room)
                Check(Native.retick_world_orders(Handle, unit.Bits, (RetickOrder*)first, (nuint)room.Length, &count));
            return Fits(ref room, count) ? room : Orders(unit, room);
        }

        /// <summary>The quests that a player has taken.</summary>
        public Span<Quest> Quests(int player, Span<Quest> room = default)
        {
            nuint count;
            fixed (Quest* first = room)
                Check(Native.retick_world_quests(Handle, (uint)player, (RetickQuest*)first, (nuint)room.Length, &count));
            return Fits(ref room, count) ? room : Quests(player, room);
        }

        /// <summary>The units of one of a player's control groups.</summary>
        public Span<Entity> ControlGroup(int player, int group, Span<Entity> room = default)
        {
            nuint count;
            fixed (Entity* first = room)
                Check(Native.retick_world_control_group(Handle, (uint)player, (uint)group, (ulong*)first, (nuint)room.Length, &count));
            return Fits(ref room, count) ? room : ControlGroup(player, group, room);
        }

        /// <summary>The corners of a quickest way for a walker of this radius, or none if there is no way.</summary>
        public Span<Vec2> FindPath(Vec2 from, Vec2 to, float radius, Span<Vec2> room = default)
        {
            nuint count;
            fixed (Vec2* first = room)
                Check(Native.retick_world_find_path(Handle, from.Raw, to.Raw, radius, (RetickVec2*)first, (nuint)room.Length, &count));
            return Fits(ref room, count) ? room : FindPath(from, to, radius, room);
        }

        /// <summary>The living units whose centres are in a circle. Bit n of a mask leaves out team n, or the kind that is n.</summary>
        public Span<Entity> FindInArea(Vec2 centre, float radius, uint skipTeams = 0, uint skipKinds = 0, Span<Entity> room = default)
        {
            nuint count;
            var area = new RetickArea
            {
                size = (nuint)sizeof(RetickArea), centre = centre.Raw, radius = radius, skip_teams = skipTeams, skip_kinds = skipKinds,
            };
            fixed (Entity* first = room)
                Check(Native.retick_world_find_in_area(Handle, &area, (ulong*)first, (nuint)room.Length, &count));
            return Fits(ref room, count) ? room : FindInArea(centre, radius, skipTeams, skipKinds, room);
        }

        /// <summary>A value for each cell of a rectangle, row by row. The team counts only for vision.</summary>
        public Span<ushort> Cells(Layer layer, int x, int y, int width, int height, int team = 0, Span<ushort> room = default)
        {
            nuint count;
            var cells = new RetickCells
            {
                size = (nuint)sizeof(RetickCells), layer = (uint)layer, team = (uint)team, x = x, y = y, width = (uint)width, height = (uint)height,
            };
            fixed (ushort* first = room)
                Check(Native.retick_world_cells(Handle, &cells, first, (nuint)room.Length, &count));
            return Fits(ref room, count) ? room : Cells(layer, x, y, width, height, team, room);
        }

        /// <summary>1 if nothing is in the way of a straight line, and otherwise the share of it that comes before.</summary>
        public float CastLine(Line line, Vec2 from, Vec2 to)
        {
            float clear;
            Check(Native.retick_world_cast_line(Handle, (uint)line, from.Raw, to.Raw, &clear));
            return clear;
        }

        /// <summary>The row with this id. It scans the table, so keep the result.</summary>
        public int FindRow(Table table, string id)
        {
            uint row;
            fixed (byte* text = Utf8.Of(id))
                Check(Native.retick_world_find_row(Handle, (uint)table, text, &row));
            return (int)row;
        }

        public string RowId(Table table, int row)
        {
            byte* id;
            Check(Native.retick_world_row_name(Handle, (uint)table, (uint)row, &id));
            return Utf8.Read(id);
        }

        public int RowCount(Table table)
        {
            uint count;
            Check(Native.retick_world_row_count(Handle, (uint)table, &count));
            return (int)count;
        }

        /// <summary>A part of a row, such as `name`, `effect.blast` or `x_icon`.</summary>
        public Datum ReadRow(Table table, int row, string path)
        {
            RetickDatum datum = Datum.Blank;
            fixed (byte* steps = Utf8.Of(path))
                Check(Native.retick_world_read_row(Handle, (uint)table, (uint)row, steps, &datum));
            return new Datum(datum);
        }

        /// <summary>A part of the scenario, such as `objectives.0.name`.</summary>
        public Datum ReadScenario(string path)
        {
            RetickDatum datum = Datum.Blank;
            fixed (byte* steps = Utf8.Of(path))
                Check(Native.retick_world_read_scenario(Handle, steps, &datum));
            return new Datum(datum);
        }

        /// <summary>A part of any component, or with no entity of any resource. With no type, the list of their names.</summary>
        public Datum Read(Entity entity, string? type, string path = "")
        {
            RetickDatum datum = Datum.Blank;
            fixed (byte* name = Utf8.Of(type), steps = Utf8.Of(path))
                Check(Native.retick_world_read(Handle, entity.Bits, name, steps, &datum));
            return new Datum(datum);
        }

        /// <summary>Cuts `room` to the items that it got, or else makes it large enough for them.</summary>
        static bool Fits<T>(ref Span<T> room, nuint count)
        {
            bool fits = (int)count <= room.Length;
            room = fits ? room.Slice(0, (int)count) : new T[(int)count];
            return fits;
        }
    }
}
