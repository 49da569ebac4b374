on run argv
  tell application "Ghostty"
    try
      set found to every terminal whose tty is item 1 of argv
    on error
      -- Ghostty 1.3 tells only each terminal's folder.
      set found to every terminal whose working directory is item 2 of argv
    end try
    if (count of found) is not 1 then error "It is not certain which terminal is meant."
    focus item 1 of found
    activate
  end tell
end run
