using System;
using System.Threading;

namespace Tickwright
{
    /// <summary>
    /// A player's connection to a server. In each frame, set the input, call <see cref="Update"/>, and read
    /// <see cref="Events"/> and <see cref="Units"/>. Use it from one thread at a time, and dispose of it to leave.
    /// </summary>
    /// <remarks>A span that it returns is valid until the next update. A frame allocates nothing.</remarks>
    public sealed unsafe partial class Connection : IDisposable
    {
        private readonly ClientHandle handle;
        private long updateCount;

        private Connection(int client)
        {
            handle = new ClientHandle(client);
            units = new ListBuffer<Unit>(256, (items, room) => Native.tw_units(Client, items, room));
            events = new ListBuffer<GameEvent>(256, (items, room) => Native.tw_events(Client, items, room));
            projectiles = new ListBuffer<Projectile>(64, (items, room) => Native.tw_projectiles(Client, items, room));
            barriers = new ListBuffer<MapBarrier>(32, (items, room) => Native.tw_barriers(Client, items, room));
            skills = new ListBuffer<Skill>(32, (items, room) => Native.tw_skills(Client, items, room));
            pools = new ListBuffer<Pool>(16, (items, room) => Native.tw_pools(Client, items, room));
            route = new ListBuffer<Vec2>(64, (items, room) => Native.tw_route(Client, items, room));
            buffs = new ListBuffer<Buff>(32, (items, room) => Native.tw_buffs(Client, bearer, items, room));
        }

        /// <summary>The connection's state at the last update. It is null once the session is over.</summary>
        public ConnectionState? State { get; private set; } = ConnectionState.Joining;

        /// <summary>Statistics of the connection, such as round trip and corrections.</summary>
        public Link Link
        {
            get
            {
                Link link;
                Check(Native.tw_link(Client, &link));
                return link;
            }
        }

        private int Client => handle.Client;

        /// <summary>Starts joining as a guest, and returns at once. Joining continues in each update.</summary>
        /// <param name="server"><c>host:port</c>, or a URL where a proxy adds TLS.</param>
        /// <param name="name">The character.</param>
        /// <param name="secret">At least 8 bytes. Later logins need the same secret as the character's first.</param>
        /// <param name="transport">Restricts the connection to one kind of socket.</param>
        public static Connection JoinAsGuest(string server, string name, string secret, Transport transport = default) =>
            Join(server, name, secret, null, transport);

        /// <summary>Starts joining with a token from the game's backend, and returns at once.</summary>
        /// <param name="token">The token from <c>POST /api/tokens</c>.</param>
        /// <param name="server">The address for HTTP and WebSocket. By default, the address in the token.</param>
        /// <param name="transport">Restricts the connection to one kind of socket.</param>
        public static Connection JoinWithToken(string token, string? server = null, Transport transport = default) =>
            Join(server, null, null, token ?? throw new ArgumentNullException(nameof(token)), transport);

        /// <summary>Reads received packets, predicts the steps that are due and sends their inputs. Never blocks.</summary>
        /// <exception cref="TickwrightException">Joining has failed, or the session is over.</exception>
        public ConnectionState Update()
        {
            updateCount++;
            State = null;
            State = (ConnectionState)Check(Native.tw_update(Client));
            return State.Value;
        }

        /// <summary>Sets how long the client tries to reconnect before an update fails. The default is 30 s.</summary>
        /// <param name="patience">It may be <c>Timeout.InfiniteTimeSpan</c>.</param>
        public void SetPatience(TimeSpan patience)
        {
            if (patience == Timeout.InfiniteTimeSpan) patience = TimeSpan.MaxValue;
            if (patience < TimeSpan.Zero) throw new ArgumentOutOfRangeException(nameof(patience));
            Check(Native.tw_set_patience(Client, (uint)Math.Min(patience.TotalMilliseconds, uint.MaxValue)));
        }

        /// <summary>Leaves the game.</summary>
        public void Dispose()
        {
            updateCount++;
            State = null;
            handle.Dispose();
        }

        private static Connection Join(string? server, string? name, string? secret, string? token, Transport transport)
        {
            var version = Native.tw_abi_version();
            if (version != Native.AbiVersion)
            {
                throw new TickwrightException(
                    Failure.Internal, $"the native library has ABI {version}, but this package needs {Native.AbiVersion}");
            }
            using Utf8 serverText = new(server), nameText = new(name), secretText = new(secret), tokenText = new(token);
            fixed (byte* at = serverText, who = nameText, proof = secretText, grant = tokenText)
            {
                var login = new Login { Server = at, Name = who, Secret = proof, Token = grant, Transport = transport };
                return new Connection(Result.Check(Native.tw_join(&login)));
            }
        }

        private int Check(int result) => CheckOptional(result) ?? Result.Check(result);

        private int? CheckOptional(int result)
        {
            // Without this, the handle could be collected after its number is read but before the native call ends.
            GC.KeepAlive(handle);
            return Result.CheckOptional(result);
        }
    }
}
