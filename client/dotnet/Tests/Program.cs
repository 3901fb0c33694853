// Tests header FILE     writes C that compiles only if the package agrees with that header
// Tests play SERVER     runs the tests in Play.cs against client/ffi/tests/yard/server.rs

using System.Reflection;

switch (args)
{
    case ["header", var file]:
        HeaderCheck.Write(File.ReadAllText(file), Console.Out);
        return 0;
    case ["play", var server]:
        foreach (var test in typeof(Play).GetMethods(BindingFlags.Instance | BindingFlags.Public | BindingFlags.DeclaredOnly))
        {
            test.CreateDelegate<Action>(new Play(server))();
            Console.WriteLine($"{test.Name} passed");
        }
        return 0;
    default:
        Console.Error.WriteLine("usage: Tests header FILE | Tests play SERVER");
        return 2;
}
