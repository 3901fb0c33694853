//! What the targets in fuzz/ need of this crate's private parts.

use tickwright_data::Tables;
use tickwright_net::Ticket;
use tickwright_sim::Character;

use crate::{
    journal::{Entry, Header, PageReader},
    passes::Passes,
    server::Server,
    storage::Document,
    zones::ZoneChange,
};

/// Has a server keep pages, and gives the start of a file for them.
pub fn begin_journal(server: &mut Server) -> Vec<u8> {
    server.begin_persisting();
    Header { build: 0, game: String::new() }.to_bytes()
}

/// Ends the server's page, and adds it to a file.
pub fn append_page(server: &mut Server, file: &mut Vec<u8>) {
    server.take_page().append_to(file);
}

/// Reads a whole journal, and gives the input logs in it.
pub fn read_journal(file: &[u8]) -> Option<Vec<Vec<u8>>> {
    let (mut pages, mut logs) = (PageReader::open(file).ok()?.0, Vec::new());
    while let Some(page) = pages.next_page().ok()? {
        for entry in page.entries {
            if let Entry::Zones(ZoneChange::Inputs(_, log)) = entry {
                logs.push(log);
            }
        }
    }
    Some(logs)
}

/// The character in a document of the store.
pub fn read_character(document: &str) -> Option<Character> {
    Some(Document::read(document).ok()?.character)
}

/// A character's document.
pub fn write_character(character: Character) -> String {
    Document::new(character).write()
}

/// The ticket that a claim asks for.
pub fn read_claim(claim: &[u8], tables: &Tables) -> Option<Ticket> {
    Some(Passes::new(b"any key").read(claim, tables)?.0)
}
