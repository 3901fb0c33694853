// Times a frame from C#, as client/benches/frame.rs does from Rust. benches/frame.sh runs both.

using System.Diagnostics;
using Tickwright;

const int FramesPerS = 60, WarmUpFrames = 180, Frames = 600, FramesPerTurn = 90;

var (server, waiting) = (args[0], args[1]);
using var game = Connection.JoinAsGuest(server, "csharp", "a stopwatch");
var framesUs = new double[Frames];
double unitsSeen = 0, sum = 0;
for (var frame = -WarmUpFrames; frame < Frames; frame++)
{
    var due = Stopwatch.GetTimestamp() + Stopwatch.Frequency / FramesPerS;
    if (waiting == "sleep") Thread.Sleep(1000 / FramesPerS);
    while (Stopwatch.GetTimestamp() < due) { }
    var started = Stopwatch.GetTimestamp();
    game.Walk(new Vec2(frame / FramesPerTurn % 2 == 0 ? -1 : 1, 0));
    game.Update();
    foreach (ref readonly var unit in game.Units) sum += unit.AtM.X + unit.FacingRadians + unit.Health;
    foreach (ref readonly var happened in game.Events) sum += happened.Kind == EventKind.Hit ? happened.Hit.Amount : 0;
    if (frame < 0) continue;
    framesUs[frame] = Stopwatch.GetElapsedTime(started).TotalMicroseconds;
    unitsSeen += game.Units.Length;
}
GC.KeepAlive(sum);
Array.Sort(framesUs);
var (medianUs, p99Us) = (framesUs[Frames / 2], framesUs[Frames * 99 / 100]);
Console.WriteLine($"C# {waiting} {unitsSeen / Frames:F0} {framesUs.Average():F1} {medianUs:F1} {p99Us:F1}");
