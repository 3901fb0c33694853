//! Tables in XLSX workbooks.

use std::io::{self, Cursor, Read, Write};

use tickwright_data::WORKBOOK_UNPACKED_BYTES_MAX;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::support::{assert_problems, game, units};

/// A workbook from the name and the `<c>` elements of each sheet.
fn workbook(sheets: &[(&str, &str)]) -> Vec<u8> {
    workbook_with(sheets, &[])
}

/// The same, with more parts by their paths.
fn workbook_with(sheets: &[(&str, &str)], parts: &[(&str, String)]) -> Vec<u8> {
    const RELATIONS: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    let link =
        |id: usize, kind: &str, to: &str| format!("<Relationship Id='r{id}' Type='{RELATIONS}/{kind}' Target='{to}'/>");
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    let mut add = |path: &str, xml: String| {
        zip.start_file(path, SimpleFileOptions::default()).unwrap();
        zip.write_all(xml.as_bytes()).unwrap();
    };
    let mut list = String::new();
    let mut links = String::new();
    for (id, (name, cells)) in sheets.iter().enumerate() {
        list += &format!("<sheet name='{name}' sheetId='{id}' r:id='r{id}'/>");
        links += &link(id, "worksheet", &format!("worksheets/{id}.xml"));
        add(
            &format!("xl/worksheets/{id}.xml"),
            format!("<worksheet><sheetData><row>{cells}</row></sheetData></worksheet>"),
        );
    }
    parts.iter().for_each(|(path, xml)| add(path, xml.clone()));
    add("_rels/.rels", format!("<Relationships>{}</Relationships>", link(0, "officeDocument", "xl/workbook.xml")));
    add("xl/workbook.xml", format!("<workbook xmlns:r='{RELATIONS}'><sheets>{list}</sheets></workbook>"));
    add("xl/_rels/workbook.xml.rels", format!("<Relationships>{links}</Relationships>"));
    zip.finish().unwrap().into_inner()
}

fn text(at: &str, text: &str) -> String {
    format!("<c r='{at}' t='inlineStr'><is><t>{text}</t></is></c>")
}

/// A header in row 2 and a wolf in row 3, followed by more cells.
fn wolf(more: &str) -> String {
    [text("B2", "id"), text("C2", "health"), text("D2", "attr.x"), text("B3", "wolf"), more.into()].concat()
}

#[test]
fn a_table_is_a_sheet_of_its_name_or_the_first_in_a_file_of_its_name() {
    let cells = wolf("<c r='C3'><f>1.1*100</f><v>110.00000000000001</v></c><c r='D3'><v>1.125</v></c>");
    let expected = units("id,health,attr.x\nwolf,110,1.125").unwrap();
    assert_eq!(game(&[("units.xlsx", workbook(&[("Sheet1", &cells), ("Sheet2", "")]))]).unwrap(), expected);
    assert_eq!(game(&[("units.xlsx", workbook(&[("Notes", ""), ("units", &cells)]))]).unwrap(), expected);
    assert_eq!(game(&[("game.xlsx", workbook(&[("Notes", ""), ("Units", &cells)]))]).unwrap(), expected);
}

#[test]
fn a_formula_may_give_an_empty_cell() {
    let cells = wolf("<c r='C3' t='str'><f>T(0)</f><v></v></c>");
    assert_eq!(
        game(&[("units.xlsx", workbook(&[("units", &cells)]))]).unwrap().tables.describe()["units"]["wolf"]["health"],
        100
    );
}

#[test]
fn formulas_without_a_result_are_problems() {
    let cells = wolf("<c r='C3' t='e'><f>1/0</f><v>#DIV/0!</v></c><c r='D3'><f>1+1</f><v/></c>");
    let expected = ["game.xlsx[units]:3: health: *#DIV/0!", "game.xlsx[units]:3: attr.x: *no stored value"];
    assert_problems(game(&[("game.xlsx", workbook(&[("units", &cells)]))]), &expected);
}

#[test]
fn a_stray_cell_in_the_far_corner_is_pointed_out() {
    let book = workbook(&[("units", &wolf(&text("XFD1048576", "oops")))]);
    assert_problems(game(&[("units.xlsx", book)]), &["units.xlsx:1048576: column XFD: ", "units.xlsx:1048576: id: "]);
}

#[test]
fn a_sheet_and_a_file_cannot_both_be_the_table() {
    let files = [("game.xlsx", workbook(&[("units", &wolf(""))])), ("units.csv", b"id\nwolf".into())];
    assert_problems(game(&files), &["units.csv: game.xlsx[units] is also"]);
}

#[test]
fn a_half_written_workbook_is_one_problem() {
    let book = workbook(&[("units", &wolf(""))]);
    assert_problems(game(&[("units.xlsx", &book[..book.len() / 2])]), &["units.xlsx: cannot be read as a workbook"]);
}

#[test]
fn a_workbook_that_unpacks_too_large_is_refused() {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    zip.start_file("xl/sharedStrings.xml", SimpleFileOptions::default().compression_level(Some(1))).unwrap();
    io::copy(&mut io::repeat(b' ').take(WORKBOOK_UNPACKED_BYTES_MAX + 1), &mut zip).unwrap();
    assert_problems(game(&[("units.xlsx", zip.finish().unwrap().into_inner())]), &["units.xlsx: *unpacks to over"]);
}

#[test]
fn behaviours_and_levels_are_sheets_too() {
    let column = |name, value| text("A1", name) + &text("A2", value);
    let levels = text("A1", "level") + "<c r='A2'><v>1</v></c>";
    let tactics = [text("A1", "ai"), text("B1", "skill"), text("A2", "pack"), text("B2", "bite")].concat();
    let units = column("id", "wolf");
    let skills = column("id", "bite");
    let ai = column("id", "pack");
    let sheets = [("units", &*units), ("skills", &skills), ("AI", &ai), ("Tactics", &tactics), ("Levels", &levels)];
    let tables = game(&[("game.xlsx", workbook(&sheets))]).unwrap().tables;
    assert_eq!((&tables.describe()["tactics"]["pack"][0]["skill"], tables.levels.len()), (&"bite".into(), 1));
}

#[test]
fn what_cells_and_styles_multiply_is_limited() {
    let load = |cells: &str, part| game(&[("units.xlsx", workbook_with(&[("units", cells)], &[part]))]);
    let spaces = " ".repeat(1 << 20);
    let strings = format!("<sst><si><t xml:space='preserve'>{spaces}</t></si></sst>");
    let blanks = wolf(&"<c t='s'><v>0</v></c>".repeat(17));
    assert_problems(load(&blanks, ("xl/sharedStrings.xml", strings)), &["units.xlsx:*bytes of text"]);

    let font = format!("<font><name val='{spaces}'/></font>");
    let uses = "<xf fontId='0'/>".repeat(600);
    let styles = format!("<styleSheet><fonts>{font}</fonts><cellXfs>{uses}</cellXfs></styleSheet>");
    assert_problems(load(&wolf(""), ("xl/styles.xml", styles)), &["units.xlsx: *cell styles are over the limit"]);
}
