using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Linq;
using System.Reflection;

namespace Retick.Tests
{
    /// <summary>Runs every public method of the classes whose names end in `Tests`.</summary>
    static class Program
    {
        /// <summary>The `retick` program, and the `embers` example in Rust.</summary>
        public static string Retick = "", Embers = "";

        static int Main(string[] args)
        {
            (Retick, Embers) = (args[0], args[1]);
            MethodInfo[] tests = typeof(Program).Assembly.GetTypes()
                .Where(type => type.Name.EndsWith("Tests"))
                .SelectMany(type => type.GetMethods(BindingFlags.Public | BindingFlags.Static))
                .ToArray();
            int failed = 0;
            foreach (MethodInfo test in tests)
            {
                try
                {
                    test.Invoke(null, null);
                    Console.WriteLine($"{test.Name} ... ok");
                }
                catch (TargetInvocationException failure)
                {
                    Console.WriteLine($"{test.Name} ... FAILED\n{failure.InnerException}");
                    failed++;
                }
            }
            Console.WriteLine($"{tests.Length - failed} passed; {failed} failed");
            return failed == 0 && tests.Length > 0 ? 0 : 1;
        }
    }

    /// <summary>Another program, which ends with the test.</summary>
    sealed class Child : IDisposable
    {
        readonly Process process;

        public Child(string program, params string[] arguments)
        {
            var start = new ProcessStartInfo(program) { RedirectStandardOutput = true };
            Array.ForEach(arguments, start.ArgumentList.Add);
            process = Process.Start(start)!;
        }

        public string Line() => process.StandardOutput.ReadLine() ?? throw new Exception("The program has ended.");

        public string Output()
        {
            string output = process.StandardOutput.ReadToEnd();
            process.WaitForExit();
            Assert.Equal(0, process.ExitCode);
            return output;
        }

        public void Dispose()
        {
            process.Kill();
            process.Dispose();
        }
    }

    static class Assert
    {
        public static void Equal<T>(T expected, T found)
        {
            if (!EqualityComparer<T>.Default.Equals(expected, found)) throw new Exception($"Expected {expected}, but found {found}.");
        }

        public static void That(bool holds, string what)
        {
            if (!holds) throw new Exception($"It is not so that {what}.");
        }

        public static T Throws<T>(Action action) where T : Exception
        {
            try
            {
                action();
            }
            catch (T expected)
            {
                return expected;
            }
            throw new Exception($"No {typeof(T).Name} was thrown.");
        }

        public static void Fails(Error error, Action action) => Equal(error, Throws<RetickException>(action).Error);
    }

    static class Fights
    {
        public const float Tick = 1f / 60;
        public static readonly Vec2 East = new Vec2(1, 0);

        public static Battle Dungeon(int threads = 1) => new Battle("dungeon", new BattleOptions { Threads = threads });

        public static void Step(this Battle battle, int ticks)
        {
            for (int tick = 0; tick < ticks; tick++) battle.Step();
        }
    }
}
