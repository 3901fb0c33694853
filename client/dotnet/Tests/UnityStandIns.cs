// The signatures that the Unity sample uses, so that it is at least compiled against the package. None of it runs.

namespace UnityEngine;

public enum KeyCode { Space }

public enum PrimitiveType { Capsule }

public record struct Vector3(float x, float y, float z);

public class Object
{
    public string name = "";

    public static void Destroy(Object target) { }
}

public class MonoBehaviour : Object
{
    public bool enabled;
}

public class GameObject : Object
{
    public Transform transform = new();

    public static GameObject CreatePrimitive(PrimitiveType type) => new();
}

public class Transform
{
    public Vector3 localScale;

    public void SetPositionAndRotation(Vector3 position, Quaternion rotation) { }
}

public struct Quaternion
{
    public static Quaternion Euler(float x, float y, float z) => default;
}

public static class Application
{
    public static bool runInBackground;
}

public static class Debug
{
    public static void Log(object? message) { }

    public static void LogError(object message) { }
}

public static class Input
{
    public static float GetAxisRaw(string axis) => 0;

    public static bool GetKeyDown(KeyCode key) => false;
}

public static class Mathf
{
    public const float Rad2Deg = 180 / MathF.PI;
}

public static class PlayerPrefs
{
    public static string GetString(string key, string fallback) => fallback;

    public static void SetString(string key, string value) { }
}
