/** An object store in a folder, such as a mounted share. */
@NullMarked
package io.rookery.tiering.store.folder;

import org.jspecify.annotations.NullMarked;
