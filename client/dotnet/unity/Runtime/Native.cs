using System;
using System.Runtime.InteropServices;

namespace Tickwright
{
    /// <summary>The functions of tickwright.h. Every argument is a number or a pointer, so none is marshalled.</summary>
    internal static unsafe class Native
    {
        public const int AbiVersion = 1;

        private const string Library = "tickwright_ffi";
        private const CallingConvention C = CallingConvention.Cdecl;

        [DllImport(Library, CallingConvention = C)]
        public static extern int tw_abi_version();
        [DllImport(Library, CallingConvention = C)]
        public static extern int tw_error_message(byte* text, uint capacity);
        [DllImport(Library, CallingConvention = C)]
        public static extern int tw_refusal_text(Refusal refusal, byte* text, uint capacity);
        [DllImport(Library, CallingConvention = C)]
        public static extern int tw_join(Login* login);
        [DllImport(Library, CallingConvention = C)]
        public static extern int tw_update(int client);
        [DllImport(Library, CallingConvention = C)]
        public static extern int tw_set_patience(int client, uint patienceMs);
        [DllImport(Library, CallingConvention = C)]
        public static extern int tw_link(int client, Link* link);
        [DllImport(Library, CallingConvention = C)]
        public static extern int tw_leave(int client);
        [DllImport(Library, CallingConvention = C)]
        public static extern int tw_walk(int client, float x, float y);
        [DllImport(Library, CallingConvention = C)]
        public static extern int tw_walk_to(int client, float xM, float yM);
        [DllImport(Library, CallingConvention = C)]
        public static extern int tw_go_to(int client, float xM, float yM);
        [DllImport(Library, CallingConvention = C)]
        public static extern int tw_route(int client, Vec2* cornersM, uint capacity);
        [DllImport(Library, CallingConvention = C)]
        public static extern int tw_face(int client, float radians);
        [DllImport(Library, CallingConvention = C)]
        public static extern int tw_cast(int client, int skill, Target* target);
        [DllImport(Library, CallingConvention = C)]
        public static extern int tw_aim(int client, Target* target);
        [DllImport(Library, CallingConvention = C)]
        public static extern int tw_release(int client, int skill);
        [DllImport(Library, CallingConvention = C)]
        public static extern int tw_cancel(int client);
        [DllImport(Library, CallingConvention = C)]
        public static extern int tw_say(int client, Channel channel, byte* to, byte* text);
        [DllImport(Library, CallingConvention = C)]
        public static extern int tw_request(int client, Request request, byte* name);
        [DllImport(Library, CallingConvention = C)]
        public static extern int tw_send(int client, byte* name, byte* json);
        [DllImport(Library, CallingConvention = C)]
        public static extern int tw_units(int client, Unit* units, uint capacity);
        [DllImport(Library, CallingConvention = C)]
        public static extern int tw_unit(int client, ulong id, Unit* unit);
        [DllImport(Library, CallingConvention = C)]
        public static extern int tw_buffs(int client, ulong unit, Buff* buffs, uint capacity);
        [DllImport(Library, CallingConvention = C)]
        public static extern int tw_projectiles(int client, Projectile* projectiles, uint capacity);
        [DllImport(Library, CallingConvention = C)]
        public static extern int tw_barriers(int client, MapBarrier* barriers, uint capacity);
        [DllImport(Library, CallingConvention = C)]
        public static extern int tw_events(int client, GameEvent* events, uint capacity);
        [DllImport(Library, CallingConvention = C)]
        public static extern int tw_player(int client, Player* player);
        [DllImport(Library, CallingConvention = C)]
        public static extern int tw_skills(int client, Skill* skills, uint capacity);
        [DllImport(Library, CallingConvention = C)]
        public static extern int tw_pools(int client, Pool* pools, uint capacity);
        [DllImport(Library, CallingConvention = C)]
        public static extern int tw_map(int client, Map* map);
        [DllImport(Library, CallingConvention = C)]
        public static extern int tw_walls(int client, Wall* walls, uint capacity);
        [DllImport(Library, CallingConvention = C)]
        public static extern int tw_tiles(int client, bool* areSolid, uint capacity);
        [DllImport(Library, CallingConvention = C)]
        public static extern int tw_find(int client, Of of, byte* name);
        [DllImport(Library, CallingConvention = C)]
        public static extern int tw_rows(int client, Of of, int* rows, uint capacity);
        [DllImport(Library, CallingConvention = C)]
        public static extern int tw_name(int client, Of of, ulong id, byte* text, uint capacity);
        [DllImport(Library, CallingConvention = C)]
        public static extern int tw_number(int client, Of of, ulong id, byte* path, double* number);
        [DllImport(Library, CallingConvention = C)]
        public static extern int tw_text(int client, Of of, ulong id, byte* path, byte* text, uint capacity);
        [DllImport(Library, CallingConvention = C)]
        public static extern int tw_json(int client, Of of, ulong id, byte* path, byte* text, uint capacity);
    }

    [StructLayout(LayoutKind.Sequential)]
    internal unsafe struct Login
    {
        public byte* Server, Name, Secret, Token;
        public Transport Transport;
    }

    /// <summary>Leaves the game when it is disposed of or collected.</summary>
    internal sealed class ClientHandle : SafeHandle
    {
        public ClientHandle(int client) : base(IntPtr.Zero, ownsHandle: true) => SetHandle((IntPtr)client);

        public override bool IsInvalid => handle == IntPtr.Zero;

        /// <summary>The client's number. It needs no reference count: the library refuses a client that has left.</summary>
        public int Client => IsClosed ? throw new ObjectDisposedException(nameof(Connection)) : (int)handle;

        protected override bool ReleaseHandle() => Native.tw_leave((int)handle) == 0;
    }
}
