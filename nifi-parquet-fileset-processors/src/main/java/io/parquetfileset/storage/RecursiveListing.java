package io.parquetfileset.storage;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Sorts a paged listing of all that lies below one folder into the folders that it covers. */
public final class RecursiveListing {
    /** {@code next} asks for the following page, and is null after the last. */
    public record Page(List<Entry> entries, @Nullable String next) {}

    public interface Pages {
        Page at(@Nullable String token) throws IOException;
    }

    private final Map<String, List<Entry>> byFolder = new HashMap<>();

    private RecursiveListing(List<String> siblings) {
        siblings.forEach(sibling -> byFolder.put(sibling, new ArrayList<>(1)));
    }

    /** As {@link Storage#listRecursively}; null if the listing has more than {@code maxPages}. */
    public static @Nullable Map<String, List<Entry>> list(List<String> siblings, int maxPages, Pages pages)
            throws IOException {
        RecursiveListing trees = new RecursiveListing(siblings);
        int nameStart = siblings.getFirst().lastIndexOf('/') + 1;
        String token = null;
        for (int count = 0; count < maxPages; count++) {
            Page page = pages.at(token);
            for (Entry entry : page.entries()) {
                int nameEnd = entry.path().indexOf('/', nameStart);
                if (nameEnd >= 0 && trees.byFolder.containsKey(entry.path().substring(0, nameEnd))) {
                    trees.add(entry);
                }
            }
            token = page.next();
            if (token == null) {
                return trees.byFolder;
            }
        }
        return null;
    }

    private void add(Entry entry) {
        if (entry.folder() && byFolder.putIfAbsent(entry.path(), new ArrayList<>(1)) != null) {
            return;
        }
        String parent = Entry.parentOf(entry.path());
        add(new Entry(parent, true, 0, 0));
        requireNonNull(byFolder.get(parent)).add(entry);
    }
}
