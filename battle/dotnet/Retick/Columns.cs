#nullable enable
#pragma warning disable CS0649 // The library writes these structs.
using Retick.Interop;

namespace Retick
{
    /// <summary>What every unit has, and what never changes about it.</summary>
    public readonly struct Unit
    {
        readonly RetickUnit raw;

        public UnitKind Kind => (UnitKind)raw.kind;
        public Sex Sex => (Sex)raw.sex;
        public int Team => raw.team;

        /// <summary>Its row in the characters table.</summary>
        public int Character => raw.character;

        /// <summary>The player who may order it.</summary>
        public int? Owner => raw.owner == uint.MaxValue ? (int?)null : (int)raw.owner;
    }

    /// <summary>A unit's health, which is 0 for the dead.</summary>
    public readonly struct Health
    {
        readonly RetickHealth raw;

        public int Current => raw.current;
        public int Max => raw.max;
    }

    /// <summary>The clip that a unit is in.</summary>
    public readonly struct Animation
    {
        readonly RetickAnimation raw;

        public Clip Clip => (Clip)raw.clip;

        /// <summary>Seconds of game time since the clip started.</summary>
        public float Elapsed => raw.elapsed;

        /// <summary>The row of the skill or attack under way.</summary>
        public int? Skill => raw.uses_skill ? raw.skill : (int?)null;
    }

    /// <summary>A unit's health bar, in 255ths of full health.</summary>
    public readonly struct HealthBar
    {
        readonly RetickHealthBar raw;

        public int Fill => raw.fill;
        public int Shield => raw.shield;
        public bool IsVisible => raw.visible;

        /// <summary>Where the fill lately was.</summary>
        public int Trail => raw.trail;
    }

    /// <summary>A unit's numbers after buffs and items.</summary>
    public readonly struct Stats
    {
        readonly RetickStats raw;

        public int Power => raw.power;
        public int Armour => raw.armour;
        public float CritChance => raw.crit_chance;
        public float Resistance => raw.resistance;

        /// <summary>Cells a second.</summary>
        public float Speed => raw.speed;
    }
}
