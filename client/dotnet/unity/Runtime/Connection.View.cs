using System;

namespace Tickwright
{
    // What there is to draw. Each list is fetched in one call, when it is first asked for after an update.
    public sealed unsafe partial class Connection
    {
        private readonly ListBuffer<Unit> units;
        private readonly ListBuffer<GameEvent> events;
        private readonly ListBuffer<Projectile> projectiles;
        private readonly ListBuffer<MapBarrier> barriers;
        private readonly ListBuffer<Skill> skills;
        private readonly ListBuffer<Pool> pools;
        private readonly ListBuffer<Vec2> route;
        private readonly ListBuffer<Buff> buffs;
        private ulong bearer;

        /// <summary>Every unit in view: the player's own, and then the others in no order.</summary>
        public ReadOnlySpan<Unit> Units => units.ReadOnce(updateCount);

        /// <summary>The events of the last update, in order.</summary>
        public ReadOnlySpan<GameEvent> Events => events.ReadOnce(updateCount);

        /// <summary>The projectiles in flight.</summary>
        public ReadOnlySpan<Projectile> Projectiles => projectiles.ReadOnce(updateCount);

        /// <summary>The closed gates and raised walls in view.</summary>
        public ReadOnlySpan<MapBarrier> Barriers => barriers.ReadOnce(updateCount);

        /// <summary>The player's skills in the designer's order, with their predicted cooldowns.</summary>
        public ReadOnlySpan<Skill> Skills => skills.ReadOnce(updateCount);

        /// <summary>The player's resources besides mana, such as rage.</summary>
        public ReadOnlySpan<Pool> Pools => pools.ReadOnce(updateCount);

        /// <summary>The player's own state, once they have a unit.</summary>
        public Player? Player
        {
            get
            {
                Player player;
                return CheckOptional(Native.tw_player(Client, &player)) == null ? (Player?)null : player;
            }
        }

        /// <summary>The extent of the map, once the player is in a space.</summary>
        public Map? Map
        {
            get
            {
                Map map;
                return CheckOptional(Native.tw_map(Client, &map)) == null ? (Map?)null : map;
            }
        }

        /// <summary>One unit, if it is in view.</summary>
        public Unit? FindUnit(ulong id)
        {
            Unit unit;
            return CheckOptional(Native.tw_unit(Client, id, &unit)) == null ? (Unit?)null : unit;
        }

        /// <summary>A unit's buffs, the oldest first. The span is valid until the next call of this method.</summary>
        public ReadOnlySpan<Buff> BuffsOf(ulong unit)
        {
            bearer = unit;
            return buffs.Read();
        }

        /// <summary>The remaining corners of the route that <see cref="GoTo"/> found. Valid until the next call.</summary>
        public ReadOnlySpan<Vec2> RouteM() => route.Read();

        /// <summary>Every face of the map's walls. Call it when the space changes, not in each frame.</summary>
        public Wall[] ReadWalls() => ReadAll<Wall>((items, room) => Native.tw_walls(Client, items, room));

        /// <summary>For each tile, row by row, whether its centre is in a wall. Call it when the space changes.</summary>
        public bool[] ReadTiles() => ReadAll<bool>((items, room) => Native.tw_tiles(Client, items, room));

        private static T[] ReadAll<T>(Lister<T> list) where T : unmanaged => new ListBuffer<T>(0, list).Read().ToArray();
    }
}
