//! What one search adds to a map's corners: its two ends, and corners round the barriers that it runs into.

use glam::IVec2;
use pathfinding::directed::astar::astar;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{
    clearance::Clearance,
    corner::Corner,
    network::{Link, Network, SIGHT_TRIANGLES, length},
    sight::Sight,
};
use crate::terrain::Operation;

/// Added nodes are numbered from here, past the corners of any map.
const FIRST_ADDED: u32 = 1 << 31;
/// An end that sees no corner looks this many times further.
const SIGHT_GROWTH: usize = 8;

/// How a run of A* ended.
pub(super) enum Outcome {
    /// The places on the way, both ends included.
    Found(Vec<IVec2>),
    NoWay,
    OutOfWork,
}

pub(super) struct Overlay<'a, N> {
    network: &'a N,
    sight: &'a Sight,
    /// An end has no corner, and so may be left in any direction.
    nodes: Vec<(IVec2, Option<Corner>)>,
    /// Both ways of every leg that has one of those nodes at an end.
    links: FxHashMap<u32, SmallVec<[Link; 2]>>,
}

impl<'a, N: Network> Overlay<'a, N> {
    pub fn new(network: &'a N, sight: &'a Sight) -> Self {
        Self { network, sight, nodes: Vec::new(), links: FxHashMap::with_capacity_and_hasher(64, Default::default()) }
    }

    /// Adds a node, with legs to the corners and the added nodes around it.
    pub fn add(&mut self, at_cm: IVec2, corner: Option<Corner>, clearance: Clearance) -> u32 {
        let node = FIRST_ADDED + self.nodes.len() as u32;
        let is_clear = |other: &u32| clearance.clears_walls(at_cm, self.place_cm(*other));
        let mut triangles = SIGHT_TRIANGLES;
        let mut others = loop {
            let (mut others, saw_all) =
                self.network.candidates(self.sight, (at_cm, corner.as_ref()), triangles, clearance.work);
            others.retain(is_clear);
            if saw_all || !others.is_empty() || clearance.work.is_exhausted() {
                break others;
            }
            triangles *= SIGHT_GROWTH;
        };
        clearance.work.add(Operation::TestObstacle, self.nodes.len());
        let taut = (FIRST_ADDED..).zip(&self.nodes).filter(|(_, (other_cm, other))| {
            corner.is_none_or(|it| it.leads_to(*other_cm)) && other.is_none_or(|it| it.leads_to(at_cm))
        });
        others.extend(taut.map(|(other, _)| other).filter(is_clear));

        self.nodes.push((at_cm, corner));
        clearance.work.add(Operation::FollowLink, 2 * others.len());
        let links: SmallVec<_> =
            others.into_iter().map(|to| Link { to, length: length(at_cm, self.place_cm(to)) }).collect();
        for &Link { to, length } in &links {
            self.links.entry(to).or_default().push(Link { to: node, length });
        }
        self.links.insert(node, links);
        node
    }

    /// Whether the walls alone may leave a way between two ends.
    pub fn are_joined(&self, start: u32, goal: u32) -> bool {
        let component = |link: &Link| (link.to < FIRST_ADDED).then(|| self.network.component(link.to));
        let mut around_start: SmallVec<[_; 4]> = SmallVec::new();
        for component in self.added_links(start).iter().filter_map(component) {
            if !around_start.contains(&component) {
                around_start.push(component);
            }
        }
        let joins = |link: &Link| link.to == start || component(link).is_some_and(|it| around_start.contains(&it));
        self.added_links(goal).iter().any(joins)
    }

    /// Runs A* along the legs that no barrier blocks, until the work spent so far reaches `work_max`.
    pub fn search(&self, from: u32, to: u32, clearance: Clearance, work_max: u32) -> Outcome {
        let work = clearance.work;
        let to_cm = self.place_cm(to);
        let successors = |&node: &u32| {
            let at_cm = self.place_cm(node);
            let added = self.added_links(node);
            let fixed = (node < FIRST_ADDED).then(|| self.network.links(node));
            work.add(Operation::ExpandCorner, 1);
            work.add(Operation::FollowLink, fixed.as_ref().map_or(0, ExactSizeIterator::len) + added.len());
            let links = fixed.into_iter().flatten().chain(added.iter().copied());
            let open = links.filter(move |it| clearance.clears_barriers(at_cm, self.place_cm(it.to)));
            open.map(|link| (link.to, u64::from(link.length)))
        };
        let least_left = |&node: &u32| u64::from(length(self.place_cm(node), to_cm));
        match astar(&from, successors, least_left, |&node| {
            node == to || work.spent() >= work_max || work.is_exhausted()
        }) {
            Some((nodes, _)) if nodes.last() == Some(&to) => {
                Outcome::Found(nodes.into_iter().map(|node| self.place_cm(node)).collect())
            }
            Some(_) => Outcome::OutOfWork,
            None => Outcome::NoWay,
        }
    }

    #[inline]
    fn place_cm(&self, node: u32) -> IVec2 {
        match node.checked_sub(FIRST_ADDED) {
            Some(added) => self.nodes[added as usize].0,
            None => self.network.corner(node).at_cm,
        }
    }

    fn added_links(&self, node: u32) -> &[Link] {
        self.links.get(&node).map_or(&[], |links| links)
    }
}
