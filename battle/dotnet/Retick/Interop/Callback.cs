#nullable enable
using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;

namespace Retick.Interop
{
    /// <summary>IL2CPP and Mono's ahead-of-time compiler know this attribute by its name alone.</summary>
    [AttributeUsage(AttributeTargets.Method)]
    internal sealed class MonoPInvokeCallbackAttribute : Attribute
    {
        public MonoPInvokeCallbackAttribute(Type signature) => Signature = signature;

        public Type Signature { get; }
    }

    /// <summary>What a callback's `user` pointer leads to.</summary>
    internal sealed class Registration
    {
        /// <summary>
        /// The worlds of runs that have returned, so that a step allocates nothing. No other callback gets
        /// one, so a world that was kept does not come to life there.
        /// </summary>
        readonly Stack<World> spares = new Stack<World>();

        public Registration(Battle battle) => Battle = battle;

        public readonly Battle Battle;
        public Query? Query;
        public bool IsDeferred;
        public SystemCode? System;
        public SeamCode? Seam;

        public unsafe World Lend(RetickWorld* handle)
        {
            World? world;
            lock (spares) spares.TryPop(out world);
            world ??= new World(null, null);
            world.Open(Battle, handle, IsDeferred);
            return world;
        }

        public void TakeBack(World world)
        {
            world.Close();
            lock (spares) spares.Push(world);
        }
    }

    /// <summary>
    /// The only function that the library calls, for systems and seams alike. It is static, so that no
    /// code is made at run time, and it lets no exception out.
    /// </summary>
    internal static unsafe class Callback
    {
        [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
        delegate int Entry(IntPtr world, IntPtr argument, IntPtr user);

        // The field keeps the delegate, and so its native entry, alive.
        static readonly Entry entry = Run;

        public static readonly void* Pointer = (void*)Marshal.GetFunctionPointerForDelegate(entry);

        [MonoPInvokeCallback(typeof(Entry))]
        static int Run(IntPtr handle, IntPtr argument, IntPtr user)
        {
            var registration = (Registration)GCHandle.FromIntPtr(user).Target;
            World? world = null;
            try
            {
                world = registration.Lend((RetickWorld*)handle);
                registration.System?.Invoke(world, new Batch(world, registration.Query!, *(RetickBatch*)argument));
                registration.Seam?.Invoke(world, new SeamCall((RetickSeamCall*)argument));
                return Native.RETICK_OK;
            }
            catch (Exception thrown)
            {
                registration.Battle.NoteThrown(thrown);
                return Native.RETICK_ERROR_SYSTEM;
            }
            finally
            {
                if (world != null) registration.TakeBack(world);
            }
        }
    }
}
