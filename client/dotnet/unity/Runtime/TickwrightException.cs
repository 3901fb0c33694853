using System;

namespace Tickwright
{
    /// <summary>A call has failed. The message is the library's.</summary>
    public sealed class TickwrightException : Exception
    {
        internal TickwrightException(Failure failure, string message) : base(message) => Failure = failure;

        /// <summary>What kind of failure it is.</summary>
        public Failure Failure { get; }
    }

    internal static class Result
    {
        /// <summary>Gives what the library returned, unless that is an error.</summary>
        public static unsafe int Check(int result) =>
            result >= 0 ? result : throw new TickwrightException((Failure)result, Utf8.Read(Native.tw_error_message));

        /// <summary>The same, but what is absent is no error.</summary>
        public static int? CheckOptional(int result) => result == (int)Failure.Absent ? (int?)null : Check(result);
    }
}
