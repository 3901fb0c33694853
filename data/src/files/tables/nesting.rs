//! Checks that `then` and `else` neither loop nor nest too deep.

use crate::files::names::quoted;
use crate::files::problem::{Errors, Place, Problem};
use crate::{GROUP_DEPTH_MAX, GroupId};

/// A `then` or an `else`.
pub struct Link {
    pub from: GroupId,
    pub from_name: String,
    pub to: GroupId,
    pub row: Place,
    pub column: &'static str,
}

#[derive(Clone, Copy)]
enum Visit {
    Pending,
    /// It is this far along the path that is being followed.
    OnPath(usize),
    /// The longest chain that starts here has this many groups.
    Done(usize),
}

/// A group on the path that is being followed.
struct Step {
    group: usize,
    next_link: usize,
    depth: usize,
}

/// A depth-first search with its own stack, since a chain may be as long as the table.
pub fn check(links: &[Link], group_count: usize, errors: &mut Errors) {
    let mut links_from = vec![Vec::new(); group_count];
    for link in links {
        links_from[link.from.0 as usize].push(link);
    }
    let mut visits = vec![Visit::Pending; group_count];
    let mut path: Vec<Step> = Vec::new();
    let enter = |group: usize, path: &mut Vec<Step>, visits: &mut [Visit]| {
        visits[group] = Visit::OnPath(path.len());
        path.push(Step { group, next_link: 0, depth: 1 });
    };

    for start in links.iter().map(|link| link.from.0 as usize) {
        if let Visit::Pending = visits[start] {
            enter(start, &mut path, &mut visits);
        }
        while let Some(step) = path.last_mut() {
            let Some(link) = links_from[step.group].get(step.next_link) else {
                visits[step.group] = Visit::Done(step.depth);
                path.pop();
                continue;
            };
            match visits[link.to.0 as usize] {
                // The link is met again once its group is done.
                Visit::Pending => enter(link.to.0 as usize, &mut path, &mut visits),
                Visit::Done(depth) => {
                    step.next_link += 1;
                    step.depth = step.depth.max(depth + 1);
                    if depth == GROUP_DEPTH_MAX {
                        errors.push(link.problem(format!("nests groups more than {GROUP_DEPTH_MAX} deep")));
                    }
                }
                Visit::OnPath(position) => {
                    step.next_link += 1;
                    let names = path[position..].iter().map(|step| links_from[step.group][0].from_name.as_str());
                    errors.push(link.problem(describe_loop(names)));
                }
            }
        }
    }
}

impl Link {
    fn problem(&self, message: String) -> Problem {
        self.row.part(self.column).problem(message)
    }
}

fn describe_loop<'a>(names: impl ExactSizeIterator<Item = &'a str>) -> String {
    let rest = if names.len() > GROUP_DEPTH_MAX { " > ..." } else { "" };
    let shown: Vec<String> = names.take(GROUP_DEPTH_MAX).map(quoted).collect();
    format!(
        "makes a loop: {}{rest} > {}; only the `then` of a row with `once` may do that",
        shown.join(" > "),
        shown[0]
    )
}
