#nullable enable
using Retick.Interop;

namespace Retick
{
    /// <summary>What is at the end of a path through a component, a resource, a row or the scenario.</summary>
    public readonly struct Datum
    {
        internal unsafe Datum(in RetickDatum raw)
        {
            (Kind, Count, Integer, Number) = ((DatumKind)raw.kind, (int)raw.count, raw.integer, raw.number);
            (Name, Text, Entity) = (Utf8.Read(raw.name), Utf8.Read(raw.text), new Entity(raw.entity));
        }

        internal static unsafe RetickDatum Blank => new RetickDatum { size = (nuint)sizeof(RetickDatum) };

        public DatumKind Kind { get; }

        /// <summary>The name of the part that the last step led to.</summary>
        public string Name { get; }

        /// <summary>How many parts it has. A path can step to each by its number.</summary>
        public int Count { get; }

        /// <summary>A text, a variant's name, or an `x_` cell as it was typed.</summary>
        public string Text { get; }

        public long Integer { get; }
        public double Number { get; }
        public Entity Entity { get; }
        public bool Flag => Integer != 0;
    }
}
