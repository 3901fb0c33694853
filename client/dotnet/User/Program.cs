using Tickwright;

System.Console.WriteLine($"The package's native library says: {Refusal.Dead.ToText()}");
