//! Reads the sources, and checks the rules of layout that the compiler does not.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::{Path, PathBuf},
};

use syn::{
    Attribute, UseTree,
    visit::{self, Visit},
};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
const ROOT_LINES_LIMIT: usize = 3000;
const IMPL_FILES_MAX: usize = 3;

/// The names that lead from a crate's root to a module or an item.
type ModulePath = Vec<String>;

#[test]
fn no_two_modules_import_each_other() {
    for member in ["server", "host"] {
        let imports = Sources::read(member).imports();
        let in_cycles: Vec<_> = imports.iter().filter(|(from, to)| reaches(&imports, to, from)).collect();
        assert!(in_cycles.is_empty(), "{member}: these imports form cycles: {in_cycles:#?}");
    }
}

#[test]
fn the_root_package_stays_small() {
    let count = count_lines(&Path::new(ROOT).join("src"));
    assert!(count < ROOT_LINES_LIMIT, "src/ has {count} lines of Rust; move some to a crate below it");
}

#[test]
fn no_type_is_spread_over_many_files() {
    let manifest: toml::Table = fs::read_to_string(Path::new(ROOT).join("Cargo.toml")).unwrap().parse().unwrap();
    let members = manifest["workspace"]["members"].as_array().unwrap().iter().map(|it| it.as_str().unwrap());
    let mut spread = Vec::new();
    for member in members.chain(["."]).filter(|member| Path::new(ROOT).join(member).join("src/lib.rs").exists()) {
        let Sources { impls, types, .. } = Sources::read(member);
        for (name, files) in impls {
            // Several types can have one name, so the files that define one count as a single file.
            let (own, others): (Vec<_>, Vec<_>) =
                files.iter().partition(|&file| types.contains(&(name.clone(), file.clone())));
            if own.len().min(1) + others.len() > IMPL_FILES_MAX {
                spread.push((name, files));
            }
        }
    }
    assert!(spread.is_empty(), "these types have `impl` blocks in over {IMPL_FILES_MAX} files: {spread:#?}");
}

fn count_lines(path: &Path) -> usize {
    if path.is_dir() {
        fs::read_dir(path).unwrap().map(|entry| count_lines(&entry.unwrap().path())).sum()
    } else if path.extension().is_some_and(|extension| extension == "rs") {
        fs::read_to_string(path).unwrap().lines().count()
    } else {
        0
    }
}

fn reaches(imports: &BTreeSet<(String, String)>, start: &str, goal: &str) -> bool {
    let mut seen = BTreeSet::from([start]);
    let mut waiting = vec![start];
    while let Some(module) = waiting.pop() {
        let imported = imports.iter().filter(|(from, _)| from == module).map(|(_, to)| to.as_str());
        waiting.extend(imported.filter(|&to| seen.insert(to)));
    }
    seen.contains(goal)
}

/// What one library holds, without its tests.
#[derive(Default)]
struct Sources {
    folder: PathBuf,
    /// The file and the module that are being read.
    file: PathBuf,
    module: ModulePath,
    modules: BTreeSet<ModulePath>,
    /// Each path as it is written, after the module that it is written in.
    paths: Vec<(ModulePath, ModulePath)>,
    types: BTreeSet<(String, PathBuf)>,
    impls: BTreeMap<String, BTreeSet<PathBuf>>,
}

impl Sources {
    fn read(member: &str) -> Self {
        let mut sources = Self { folder: Path::new(ROOT).join(member).join("src"), ..Self::default() };
        sources.read_file(sources.folder.join("lib.rs"));
        sources
    }

    fn read_file(&mut self, file: PathBuf) {
        let text = fs::read_to_string(&file).unwrap_or_else(|error| panic!("{}: {error}", file.display()));
        let outer = std::mem::replace(&mut self.file, file);
        self.visit_file(&syn::parse_file(&text).unwrap());
        self.file = outer;
    }

    /// Each import, as one between two entries of the innermost folder that holds both of its ends.
    /// So a cycle of folders shows as a cycle of files does. The folder's own file is the entry `self`.
    fn imports(&self) -> BTreeSet<(String, String)> {
        let imports = self.paths.iter().filter_map(|(from, path)| {
            let to = self.resolve(from, path).filter(|to| to != from)?;
            let depth = from.iter().zip(&to).take_while(|(a, b)| a == b).count();
            let entry = |module: &[String]| match module.get(..=depth) {
                Some(child) => child.join("::"),
                None => [module, &["self".into()]].concat().join("::"),
            };
            Some((entry(from), entry(&to)))
        });
        imports.collect()
    }

    /// The last module of this crate that a path names.
    fn resolve(&self, from: &[String], path: &[String]) -> Option<ModulePath> {
        let mut module = from.to_vec();
        for name in path {
            match name.as_str() {
                "crate" => module.clear(),
                "super" => _ = module.pop()?,
                "self" => {}
                _ => {
                    module.push(name.clone());
                    if !self.modules.contains(&module) {
                        module.pop();
                        break;
                    }
                }
            }
        }
        Some(module)
    }

    fn add_use(&mut self, mut path: ModulePath, tree: &UseTree) {
        match tree {
            UseTree::Path(it) => {
                path.push(it.ident.to_string());
                return self.add_use(path, &it.tree);
            }
            UseTree::Group(it) => return it.items.iter().for_each(|tree| self.add_use(path.clone(), tree)),
            UseTree::Name(it) => path.push(it.ident.to_string()),
            UseTree::Rename(it) => path.push(it.ident.to_string()),
            UseTree::Glob(_) => {}
        }
        self.paths.push((self.module.clone(), path));
    }

    /// A single name in an expression is a variable or a function, even if a module has that name too.
    fn add_inline_path(&mut self, path: ModulePath) {
        if path.len() > 1 {
            self.paths.push((self.module.clone(), path));
        }
    }
}

fn is_test(attributes: &[Attribute]) -> bool {
    attributes.iter().any(|attribute| {
        let is_cfg_test =
            attribute.path().is_ident("cfg") && attribute.parse_args::<syn::Ident>().is_ok_and(|it| it == "test");
        is_cfg_test || attribute.path().segments.last().is_some_and(|it| it.ident == "test")
    })
}

impl Visit<'_> for Sources {
    fn visit_item(&mut self, item: &syn::Item) {
        use syn::{Item::*, ItemEnum, ItemStruct};
        match item {
            Mod(it) if is_test(&it.attrs) => return,
            Use(it) if is_test(&it.attrs) => return,
            Fn(it) if is_test(&it.attrs) => return,
            Impl(it) if is_test(&it.attrs) => return,
            Struct(ItemStruct { attrs, .. }) | Enum(ItemEnum { attrs, .. }) if is_test(attrs) => return,
            Struct(ItemStruct { ident, .. }) | Enum(ItemEnum { ident, .. }) => {
                self.types.insert((ident.to_string(), self.file.clone()));
            }
            Use(it) => self.add_use(Vec::new(), &it.tree),
            Impl(it) if it.trait_.is_none() => {
                if let syn::Type::Path(of) = &*it.self_ty {
                    let name = of.path.segments.last().unwrap().ident.to_string();
                    self.impls.entry(name).or_default().insert(self.file.clone());
                }
            }
            _ => {}
        }
        visit::visit_item(self, item);
    }

    fn visit_impl_item_fn(&mut self, method: &syn::ImplItemFn) {
        if !is_test(&method.attrs) {
            visit::visit_impl_item_fn(self, method);
        }
    }

    fn visit_item_mod(&mut self, item: &syn::ItemMod) {
        self.module.push(item.ident.to_string());
        self.modules.insert(self.module.clone());
        let path = self.folder.join(self.module.join("/"));
        match &item.content {
            Some(_) => visit::visit_item_mod(self, item),
            None if path.join("mod.rs").exists() => self.read_file(path.join("mod.rs")),
            None => self.read_file(path.with_extension("rs")),
        }
        self.module.pop();
    }

    fn visit_path(&mut self, path: &syn::Path) {
        self.add_inline_path(path.segments.iter().map(|it| it.ident.to_string()).collect());
        visit::visit_path(self, path);
    }

    /// A macro's arguments are not parsed, so their paths are found in the text.
    fn visit_macro(&mut self, call: &syn::Macro) {
        self.visit_path(&call.path);
        let text = call.tokens.to_string().replace(" :: ", "::");
        for word in text.split(|c: char| !c.is_alphanumeric() && c != '_' && c != ':') {
            self.add_inline_path(word.split("::").map(String::from).collect());
        }
    }

    /// `pub(in crate::a)` imports nothing.
    fn visit_visibility(&mut self, _: &syn::Visibility) {}
}
