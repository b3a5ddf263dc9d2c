// The C# side of battle/capi/examples/step_cost.rs, which says what is read and printed.

using System;
using System.Diagnostics;
using Retick;

var options = new BattleOptions { Units = int.Parse(args[0]), Threads = int.Parse(args[1]), IsManual = true };
using var battle = new Battle("stress", options);
var positions = new Query(Components.Position.Read);
while (Console.ReadLine() is string line)
{
    int ticks = int.Parse(line);
    double sum = 0;
    long allocated = GC.GetAllocatedBytesForCurrentThread(), start = Stopwatch.GetTimestamp();
    for (int tick = 0; tick < ticks; tick++)
    {
        battle.Step();
        foreach (Batch batch in battle.World.Query(positions)) sum += Total(batch.Read(Components.Position));
    }
    double nanoseconds = Stopwatch.GetElapsedTime(start).TotalNanoseconds;
    allocated = GC.GetAllocatedBytesForCurrentThread() - allocated;
    Console.WriteLine($"{nanoseconds:F0} {BitConverter.DoubleToInt64Bits(sum)} {battle.Checksum()} {allocated}");
}

static double Total(ReadOnlySpan<Vec2> column)
{
    double total = 0;
    foreach (Vec2 at in column) total += at.X + at.Y;
    return total;
}
