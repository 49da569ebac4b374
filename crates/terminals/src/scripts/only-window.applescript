on run argv
  tell application "System Events"
    set wanted to first process whose unix id is ((item 1 of argv) as integer)
    set total to count of windows of wanted
    if total is 1 then set frontmost of wanted to true
    return total
  end tell
end run
