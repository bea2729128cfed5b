package io.rookery.cli.console;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;

/** Reads a file that the user names. */
public final class TextFile {
    private static final int MOST_BYTES = 64 << 20;

    private TextFile() {}

    /** The text without a byte-order mark. What it is completes the sentence "Cannot read ...". */
    public static String read(Path file, String what) {
        String cannot = "Cannot read " + what + " in " + file + ": ";
        try (InputStream input = Files.newInputStream(file)) {
            byte[] bytes = input.readNBytes(MOST_BYTES + 1);
            if (bytes.length > MOST_BYTES) {
                throw new CommandException(cannot + "it is larger than " + new ByteSize(MOST_BYTES) + ".");
            }
            return UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString().replaceFirst("^\\x{FEFF}", "");
        } catch (NoSuchFileException e) {
            throw new CommandException(cannot + "there is no such file.", e);
        } catch (AccessDeniedException e) {
            throw new CommandException(cannot + "this user may not read it.", e);
        } catch (CharacterCodingException e) {
            throw new CommandException(cannot + "it is not UTF-8. Save it in that encoding.", e);
        } catch (IOException e) {
            throw new CommandException(cannot + e.getMessage() + ".", e);
        }
    }
}
