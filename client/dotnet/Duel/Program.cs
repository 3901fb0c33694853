// A whole client in C#. It walks along the map's top wall, and then stays until it has frozen a rival and been frozen.
//
// It plays the game in client/ffi/tests/yard. Each player needs a lane of their own along the wall: 0, 1 or 2.

using Tickwright;

const float LaneM = 5, WalkM = 3;
// The wall is 1 m thick, and the body touches it.
const float AtWallM = 1.4f;

if (args is not [var server, var name, var lane, var rival])
{
    Console.Error.WriteLine("usage: Duel SERVER NAME LANE RIVAL");
    return 2;
}

bool hasFrozen = false, wasFrozen = false;
using var game = Connection.JoinAsGuest(server, name, "a duellist's secret");
while (game.State != ConnectionState.Playing) NextFrame();

while (!WalkAlongWall(1 + LaneM * int.Parse(lane)))
{
    // A stalled machine delays inputs or a freeze. That correction is not caused by the wall, so walk again.
    if (game.Link.LatestCorrectionCause != Surprise.Bodies) continue;
    Console.Error.WriteLine($"{name} was corrected by {game.Link.LatestCorrectionM} m");
    return 1;
}
Console.WriteLine($"{name} walked along the wall with no correction");

while (!hasFrozen || !wasFrozen)
{
    if (!hasFrozen) FreezeRival();
    NextFrame();
}
Console.WriteLine($"{name} froze {rival}, and was frozen");
return 0;

Player Me() => game.Player ?? throw new InvalidOperationException("The player has no unit.");

void NextFrame()
{
    Thread.Sleep(1000 / 60);
    game.Update();
    foreach (var happened in game.Events)
    {
        if (happened.Kind != EventKind.Effect || happened.Effect.Kind != EffectKind.Buff) continue;
        hasFrozen |= happened.Effect.Caster == Me().Unit;
        wasFrozen |= happened.Effect.Target == Me().Unit;
    }
}

// Returns true if the walk needed no correction.
bool WalkAlongWall(float fromM)
{
    game.GoTo(new Vec2(fromM, AtWallM + 0.5f));
    while (Me().ConfirmedM.X > fromM + 0.1f || Me().ConfirmedM.Y > AtWallM + 0.6f) NextFrame();

    var corrections = game.Link.CorrectionCount;
    // The goal is behind the wall, so the unit presses against it all the way.
    game.WalkTo(new Vec2(fromM + WalkM + 1, -1));
    while (Me().ConfirmedM.X < fromM + WalkM || Me().ConfirmedM.Y > AtWallM + 0.05f) NextFrame();
    game.Walk(default);
    return game.Link.CorrectionCount == corrections;
}

void FreezeRival()
{
    foreach (var skill in game.Skills)
    {
        if (skill.Id != game.Find(Of.Skill, "frostbolt") || skill.WaitMs > 0 || Me().CastSkill >= 0) continue;
        foreach (var unit in game.Units)
        {
            if (game.About(unit).Name == rival) game.Cast(skill.Id, Target.Unit(unit.Id));
        }
    }
}
