on run argv
  tell application "Terminal"
    repeat with candidate in windows
      repeat with pane in tabs of candidate
        if tty of pane is item 1 of argv then
          set selected of pane to true
          set miniaturized of candidate to false
          set index of candidate to 1
          activate
          return
        end if
      end repeat
    end repeat
  end tell
  error "No tab has this terminal."
end run
