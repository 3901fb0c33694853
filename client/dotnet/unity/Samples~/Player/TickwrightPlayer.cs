#nullable enable
using System;
using System.Collections.Generic;
using Tickwright;
using UnityEngine;

/// <summary>Put this on an empty object. The arrow keys walk, and space casts the first skill.</summary>
public sealed class TickwrightPlayer : MonoBehaviour
{
    public string server = "127.0.0.1:7777";
    public string guestName = "ada";

    private readonly Dictionary<ulong, GameObject> bodies = new Dictionary<ulong, GameObject>();
    private Connection? game;

    private void OnEnable()
    {
        // Otherwise a window that loses focus stops updating, and the server drops its player.
        Application.runInBackground = true;
        // The character belongs to this secret, so it is made once and kept.
        var secret = PlayerPrefs.GetString("tickwright.secret", Guid.NewGuid().ToString());
        PlayerPrefs.SetString("tickwright.secret", secret);
        game = Connection.JoinAsGuest(server, guestName, secret);
    }

    private void OnDisable()
    {
        game?.Dispose();
        game = null;
        foreach (var body in bodies.Values) Destroy(body);
        bodies.Clear();
    }

    private void Update()
    {
        if (game == null) return;
        Steer(game);
        try
        {
            game.Update();
        }
        catch (TickwrightException ending)
        {
            Debug.LogError(ending.Message);
            enabled = false;
            return;
        }
        foreach (var happened in game.Events) Heed(game, happened);
        foreach (var unit in game.Units) Draw(game, unit);
    }

    private static void Steer(Connection game)
    {
        // The map's y runs down, and Unity's z runs away from the camera.
        var stick = new Vec2(Input.GetAxisRaw("Horizontal"), -Input.GetAxisRaw("Vertical"));
        game.Walk(stick);
        if (stick.X != 0 || stick.Y != 0) game.Face(MathF.Atan2(stick.Y, stick.X));
        if (Input.GetKeyDown(KeyCode.Space) && game.Skills.Length > 0) game.Cast(game.Skills[0].Id, Target.Own);
    }

    private void Heed(Connection game, in GameEvent happened)
    {
        if (happened.Kind == EventKind.Left && bodies.Remove(happened.Unit, out var body)) Destroy(body);
        if (happened.Kind == EventKind.CastRefused) Debug.Log(happened.CastRefused.Why.ToText());
        if (happened.Kind == EventKind.Chat) Debug.Log(game.About(happened).Text("Chat.text"));
    }

    private void Draw(Connection game, in Unit unit)
    {
        if (!bodies.TryGetValue(unit.Id, out var body))
        {
            body = bodies[unit.Id] = GameObject.CreatePrimitive(PrimitiveType.Capsule);
            body.name = game.About(unit).Name ?? game.About(Of.Kind, unit.Kind).Name ?? "unit";
            body.transform.localScale = new Vector3(2 * unit.RadiusM, 1, 2 * unit.RadiusM);
        }
        body.transform.SetPositionAndRotation(
            new Vector3(unit.AtM.X, 1, -unit.AtM.Y),
            Quaternion.Euler(0, 90 + unit.FacingRadians * Mathf.Rad2Deg, 0));
    }
}
