import {printable} from '../../core/printable.js';
import {versionFolders} from '../../install-ui/build.js';
import {compressedCopies, install, uninstall} from '../../install-ui/install.js';

const PAGES = {v17: 'v17 to v40', v41: 'v41 to v48', v49: 'v49 and later'};

/** @type {import('../command.js').Command} */
export const command = {
  summary: 'Put this converter into a built Perfetto UI',
  operands: 'DIR',
  flags: {undo: {help: "restore the UI's own converter"}},
  async run([root], {undo}) {
    for (const {folder, dialect} of versionFolders(root)) {
      if (undo) {
        console.log(printable(uninstall(folder) ? `Restored ${folder}` : `Nothing to undo in ${folder}`));
      } else {
        install(folder, dialect);
        console.log(printable(`Installed in ${folder}, for pages of ${PAGES[dialect]}`));
      }
      for (const file of compressedCopies(folder)) {
        console.error(printable(`Warning: a server may send ${file} in place of the plain file; compress it again`));
      }
    }
  },
};
