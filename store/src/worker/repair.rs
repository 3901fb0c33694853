//! Notices that the state folder or SQLite's files have been deleted or replaced, and writes them again.

use std::time::Duration;

use tracing::{error, info};

use super::Worker;

/// How often an idle store looks.
pub const CHECK_INTERVAL: Duration = Duration::from_millis(200);
/// Lets whatever is deleting the files finish.
const REPAIR_DELAY: Duration = Duration::from_millis(100);

impl Worker {
    /// Fails while the database is not safe on disk.
    pub(super) async fn check_files(&mut self) -> Result<(), String> {
        let checked = self.repair().await;
        self.frontend.failed_batches += u64::from(checked.is_err());
        self.file_fault = checked.clone().err();
        checked
    }

    async fn repair(&mut self) -> Result<(), String> {
        let displaced = self.state.displaced_file().or_else(|| self.database.connection.displaced_file());
        let Some(path) = displaced else {
            let checked = self.frontend.during(self.database.connection.check_integrity()).await;
            return checked.map_err(|fault| fault.to_string());
        };
        if !std::mem::replace(&mut self.is_repairing, true) {
            let damage = format!("{} was deleted or replaced while the server ran; restart it", path.display());
            error!("{damage}");
            self.frontend.damage = Some(damage);
            self.frontend.during(tokio::time::sleep(REPAIR_DELAY)).await;
        }

        let remade = self.state.repair();
        if self.database.connection.displaced_file().is_some() {
            // Without the lock, the folder and the database in it may be another server's.
            remade.as_ref().map_err(|error| format!("the deleted database cannot be written again: {error}"))?;
            self.frontend.during(self.database.restore()).await.map_err(|fault| fault.to_string())?;
        }
        match remade {
            Ok(()) => {
                info!("the state folder and the database are whole again");
                self.is_repairing = false;
                // The file of leftovers may have gone too.
                self.has_stale_leftovers = true;
            }
            // The database is elsewhere, so saving goes on.
            Err(error) => self.frontend.damage = Some(format!("the state folder cannot be made again: {error}")),
        }
        Ok(())
    }
}
