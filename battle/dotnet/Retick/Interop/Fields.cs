#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using System.Runtime.CompilerServices;

namespace Retick.Interop
{
    /// <summary>Lists a struct's fields for the library. It only reflects, and emits no code.</summary>
    internal static unsafe class Fields
    {
        /// <summary>Each kind of field, with a value whose first byte is not 0.</summary>
        static readonly Dictionary<Type, (FieldKind, object)> leaves = new Dictionary<Type, (FieldKind, object)>
        {
            [typeof(bool)] = (FieldKind.Bool, true),
            [typeof(byte)] = (FieldKind.U8, (byte)1),
            [typeof(ushort)] = (FieldKind.U16, (ushort)1),
            [typeof(uint)] = (FieldKind.U32, 1u),
            [typeof(ulong)] = (FieldKind.U64, 1ul),
            [typeof(sbyte)] = (FieldKind.I8, (sbyte)1),
            [typeof(short)] = (FieldKind.I16, (short)1),
            [typeof(int)] = (FieldKind.I32, 1),
            [typeof(long)] = (FieldKind.I64, 1L),
            [typeof(float)] = (FieldKind.F32, 0.1f),
            [typeof(double)] = (FieldKind.F64, 0.1),
            [typeof(Vec2)] = (FieldKind.Vec2, new Vec2(0.1f, 0)),
            [typeof(Entity)] = (FieldKind.Entity, new Entity(1)),
        };

        public static RetickField[] Of<T>(Arena arena) where T : unmanaged
        {
            var found = new List<RetickField>();
            Visit(typeof(T), "", 0, whole => whole);
            return found.OrderBy(field => (ulong)field.offset).ToArray();

            // `embed` makes a whole T that holds only this value of `type`.
            void Visit(Type type, string path, int length, Func<object, object> embed)
            {
                foreach (FieldInfo field in type.GetFields(BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic))
                {
                    object Embed(object value)
                    {
                        object holder = Activator.CreateInstance(type);
                        field.SetValue(holder, value);
                        return embed(holder);
                    }

                    // The one field of a fixed buffer stands for all its items.
                    string name = length > 0 ? path : (path == "" ? "" : path + "_") + NameOf(field);
                    Type stored = field.FieldType.IsEnum ? Enum.GetUnderlyingType(field.FieldType) : field.FieldType;
                    if (leaves.TryGetValue(stored, out (FieldKind Kind, object Mark) leaf))
                    {
                        object mark = field.FieldType.IsEnum ? Enum.ToObject(field.FieldType, leaf.Mark) : leaf.Mark;
                        bool isAngle = leaf.Kind == FieldKind.F32 && field.IsDefined(typeof(AngleAttribute));
                        found.Add(new RetickField
                        {
                            name = arena.Text(name),
                            offset = (nuint)FirstSetByte((T)Embed(mark)),
                            kind = (uint)(isAngle ? FieldKind.Angle : leaf.Kind),
                            length = (uint)length,
                        });
                    }
                    else if (stored.IsPrimitive || stored.IsPointer)
                    {
                        throw new ArgumentException($"The field {name} of {typeof(T)} is a {stored}, which cannot be state.");
                    }
                    else
                    {
                        Visit(stored, name, field.GetCustomAttribute<FixedBufferAttribute>()?.Length ?? 0, Embed);
                    }
                }
            }
        }

        /// <summary>A property's own field is named `&lt;Name&gt;k__BackingField`.</summary>
        static string NameOf(FieldInfo field) => field.Name.TrimStart('<').Split('>')[0];

        /// <summary>`Marshal.OffsetOf` would give the marshalled layout, in which a bool takes four bytes.</summary>
        static int FirstSetByte<T>(T value) where T : unmanaged
        {
            int offset = 0;
            while (offset < sizeof(T) && ((byte*)&value)[offset] == 0) offset++;
            return offset;
        }
    }
}
