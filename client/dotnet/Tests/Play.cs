using System.Runtime.CompilerServices;
using Tickwright;

/// <summary>Each public method is a test. Tests have no timeouts: `check` sets one for the whole run.</summary>
internal sealed class Play(string server)
{
    private const string Secret = "a tester's secret";

    public void ARefusedLoginThrowsTheServersWords()
    {
        using var game = Connection.JoinAsGuest(server, "hasty", "short");
        var refusal = Throws<TickwrightException>(() => Until(game, () => false));
        Assert(refusal.Failure == Failure.Refused && refusal.Message.Contains("secret"));
        Assert(Throws<TickwrightException>(() => Connection.JoinWithToken("nonsense")).Failure == Failure.Unreadable);
    }

    public void AConnectionThatHasLeftThrowsAndCanBeDisposedOfAgain()
    {
        var game = Join("leaver");
        Assert(game.Units.Length > 0);
        game.Dispose();
        game.Dispose();
        Assert(game.State == null);
        Throws<ObjectDisposedException>(() => game.Update());
        Throws<ObjectDisposedException>(() => _ = game.Units);
    }

    public void AForgottenConnectionLeavesWhenItIsCollected()
    {
        using var witness = Join("witness");
        var id = JoinAndForget(witness);
        GC.Collect();
        GC.WaitForPendingFinalizers();
        // The server is told to keep a silent player's unit for longer than the tests may take.
        Until(witness, () => witness.FindUnit(id) == null);
    }

    public void BadArgumentsThrowAndDoNoHarm()
    {
        using var game = Join("clumsy");
        Assert(Throws<TickwrightException>(() => game.Walk(new Vec2(float.NaN, 0))).Failure == Failure.BadArgument);
        Assert(Throws<TickwrightException>(() => game.Say(Channel.Whisper, "hi")).Message == "`to` is null");
        Assert(Throws<TickwrightException>(() => game.Cast("frostblot", Target.Own)).Message.Contains("frostblot"));
        Throws<TickwrightException>(() => game.About(game.Units[0]).Number("Sachel.coins"));
        Throws<ArgumentException>(() => game.Say(Channel.Nearby, "cut\0short"));
        Throws<ArgumentException>(() => game.Say(Channel.Nearby, "half a pair \ud83d"));
        Assert(game.Update() == ConnectionState.Playing);
    }

    public void TheTablesAndTheMapAreReadWhole()
    {
        using var game = Join("reader");
        Assert(game.About(Of.Kind, game.Units[0].Kind).Text("client.name") == "Mäge");
        Assert(game.About(Of.Kind, game.Units[0].Kind).Text("client.icon") == null);
        Assert(game.ReadRows(Of.Buff).Select(id => game.About(Of.Buff, id).Name).SequenceEqual(["frozen", "warded"]));
        Assert(game.Find(Of.Skill, "frostblot") == null && game.About(Of.Space).Name == "yard");
        Assert(game.Map is { Columns: 16, Rows: 12 } && game.ReadTiles().Count(isSolid => isSolid) == 16);
        Assert(game.ReadWalls().Any(wall => wall.FromM.Y == 1 && wall.ToM.Y == 1));
        // The schema is longer than the initial text buffer, so the buffer has to grow.
        using var schema = System.Text.Json.JsonDocument.Parse(game.About(Of.Game).Json("schema")!);
        Assert(schema.RootElement.GetProperty("components").GetArrayLength() > 20);
    }

    public void AHeldSkillIsReleasedAndPaidInItsResource()
    {
        using var game = Join("archer");
        game.Cast("bow", Target.Own);
        Await(game, EventKind.Cast);
        Assert(game.Pools[0] is { Points: 30, MaxPoints: 30 } && game.Pools[0].Resource == game.Find(Of.Resource, "focus"));
        game.Release("bow");
        Until(game, () => game.Pools[0].Points == 20);
    }

    public void EventsAreTypedAndGuardTheirKind()
    {
        using var game = Join("talker");
        game.Say(Channel.Whisper, "你好 🧊", to: "talker");
        var chat = Await(game, EventKind.Chat);
        Assert(chat.Channel == Channel.Whisper && game.About(chat).Text("Chat.text") == "你好 🧊");
        Throws<InvalidOperationException>(() => _ = chat.Hit);

        game.Cast("meteor", Target.Point(new Vec2(8, 8)));
        Assert(Await(game, EventKind.CastRefused).CastRefused.Why.ToText() == "your level is too low for that");
    }

    public void AGamesOwnMessagesEventsAndComponentsGoBothWays()
    {
        using var game = Join("banker");
        Assert(game.Send("Deposit", """{"coins": 12, "motto": "på vakt", "keys": [3, 4]}""") == 0);
        double? receipt = null, depositor = null;
        Until(game, () =>
        {
            foreach (var happened in game.Events)
            {
                receipt ??= game.About(happened).Number("Receipt.coins");
                depositor ??= game.About(happened).Number("Receipt.unit");
            }
            return receipt != null && depositor != null && game.About(game.Units[0]).Number("Satchel.coins") == 12;
        });
        Assert(receipt == 12 && depositor == game.Units[0].Id);
        Assert(game.About(game.Units[0]).Json("Satchel.keys") == "[3,4]");
        Assert(Throws<TickwrightException>(() => game.Send("Deposit", "{}")).Failure == Failure.BadArgument);
    }

    public void ACallIsAnsweredAfterThePrivateDataThatItChanged()
    {
        using var game = Join("miner");
        var refused = game.Send("Mine", """{"count": 0}""");
        var answer = game.About(Await(game, EventKind.Custom));
        Assert(answer.Number("Mine.call") == refused && answer.Text("Mine.error") == "mine at least one gem");

        var accepted = game.Send("Mine", """{"count": 500}""");
        answer = game.About(Await(game, EventKind.Custom));
        Assert(answer.Number("Mine.call") == accepted && answer.Number("Mine.answer") == 500);
        Assert(game.About(game.Units[0]).Text("Vault.gems.499") == "gem 499");
    }

    public void AFrameAllocatesNothing()
    {
        using var game = Join("miser");
        game.Send("Deposit", """{"coins": 1, "motto": "thrift", "keys": []}""");
        Until(game, () => game.About(game.Units[0]).Number("Satchel.coins") != null);
        // The first round allocates: it creates each string, and the runtime binds each import.
        ReadEverythingUntilRefused(game);

        var before = GC.GetAllocatedBytesForCurrentThread();
        for (var round = 0; round < 10; round++) ReadEverythingUntilRefused(game);
        var allocatedBytes = GC.GetAllocatedBytesForCurrentThread() - before;
        Assert(allocatedBytes == 0, $"{allocatedBytes} bytes were allocated");
    }

    private static void ReadEverythingUntilRefused(Connection game)
    {
        game.Cast("meteor", Target.Own);
        for (var isRefused = false; !isRefused; Thread.Sleep(2))
        {
            game.GoTo(new Vec2(3, 9));
            game.Face(1);
            game.Update();
            foreach (var happened in game.Events)
            {
                isRefused |= happened.Kind == EventKind.CastRefused && game.About(happened).Name == "CastRefused";
            }
            var own = game.Units[0];
            Assert(game.About(own).Name == "miser" && game.About(own).Text("Satchel.motto") == "thrift");
            Assert(game.About(own).Number("Satchel.coins") == 1 && game.About(own).Number("Summoner") == null);
            Assert(game.About(Of.Buff, game.BuffsOf(own.Id)[0].Id).Text("client.name") == "Warded");
            Assert(game.Player?.MaxMana == 400 && game.Link.TickHz == 30 && game.Skills.Length == 6);
            Assert(game.Projectiles.IsEmpty && game.Barriers.IsEmpty && game.RouteM().Length <= 1);
        }
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private ulong JoinAndForget(Connection witness)
    {
        var game = Join("forgotten");
        var id = game.Units[0].Id;
        Until(witness, () => game.Update() == ConnectionState.Playing && witness.FindUnit(id) != null);
        return id;
    }

    private Connection Join(string name)
    {
        var game = Connection.JoinAsGuest(server, name, Secret);
        Until(game, () => game.State == ConnectionState.Playing);
        return game;
    }

    private static void Until(Connection game, Func<bool> isDone)
    {
        do
        {
            Thread.Sleep(5);
            game.Update();
        } while (!isDone());
    }

    private static GameEvent Await(Connection game, EventKind kind)
    {
        Until(game, () => game.Events.ToArray().Any(it => it.Kind == kind));
        return game.Events.ToArray().First(it => it.Kind == kind);
    }

    private static void Assert(bool holds, [CallerArgumentExpression(nameof(holds))] string claim = "")
    {
        if (!holds) throw new InvalidOperationException($"Failed: {claim}");
    }

    private static T Throws<T>(Action action) where T : Exception
    {
        try
        {
            action();
        }
        catch (T thrown)
        {
            return thrown;
        }
        throw new Exception($"Failed: no {typeof(T).Name} was thrown");
    }
}
