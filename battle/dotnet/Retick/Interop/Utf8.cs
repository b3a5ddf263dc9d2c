#nullable enable
using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;
using System.Text;

namespace Retick.Interop
{
    /// <summary>Text as the library takes and gives it.</summary>
    internal static unsafe class Utf8
    {
        /// <summary>The bytes with their NUL, in `room` if they fit. Null gives none, which pins as a null pointer.</summary>
        public static Span<byte> Of(string? text, Span<byte> room = default)
        {
            if (text == null) return default;
            if (text.IndexOf('\0') >= 0) throw new ArgumentException("A text cannot hold a NUL.");
            int length = Encoding.UTF8.GetByteCount(text);
            if (length >= room.Length) room = new byte[length + 1];
            room[Encoding.UTF8.GetBytes(text, room)] = 0;
            return room.Slice(0, length + 1);
        }

        public static string Read(byte* text) => text == null ? "" : Marshal.PtrToStringUTF8((IntPtr)text);
    }

    /// <summary>Unmanaged copies of what one call's structs point to.</summary>
    internal sealed unsafe class Arena : IDisposable
    {
        readonly List<IntPtr> blocks = new List<IntPtr>();

        public T* Copy<T>(ReadOnlySpan<T> items) where T : unmanaged
        {
            if (items.IsEmpty) return null;
            IntPtr block = Marshal.AllocHGlobal((IntPtr)((long)items.Length * sizeof(T)));
            blocks.Add(block);
            items.CopyTo(new Span<T>((void*)block, items.Length));
            return (T*)block;
        }

        public byte* Text(string? text) => Copy<byte>(Utf8.Of(text));

        public void Dispose() => blocks.ForEach(Marshal.FreeHGlobal);
    }
}
