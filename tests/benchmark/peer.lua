-- The yardsticks: the job of reference.toml and the Fayetteville race table, as plain fast Lua.
local random = math.random

local MODIFIER = { 0, 0, -3, -2, -2, -1, -1, -1, 0, 0, 0, 0, 1, 1, 1, 2, 2, 3 }
local BONUS = { 0, 0, -20, -20, -20, -10, -10, -10, 0, 0, 0, 0, 5, 5, 5, 10, 10, 10 }
local ALIGNMENTS = { "Lawful", "Neutral", "Chaotic" }
local SPELLS = {
  "Charm Person", "Detect Magic", "Floating Disc", "Hold Portal", "Light", "Magic Missile",
  "Protection from Evil", "Read Languages", "Read Magic", "Shield", "Sleep", "Ventriloquism",
}

-- Name, hit die, prime score, minimums, saves, and whether it casts.
---@type [string, integer, integer, integer[], integer[], boolean][]
local CLASSES = {
  { "Cleric", 6, 3, { 3, 3, 3, 3, 3, 3 }, { 11, 12, 14, 16, 15 }, false },
  { "Fighter", 8, 1, { 3, 3, 3, 3, 3, 3 }, { 12, 13, 14, 15, 16 }, false },
  { "Magic-User", 4, 2, { 3, 3, 3, 3, 3, 3 }, { 13, 14, 13, 16, 15 }, true },
  { "Thief", 4, 4, { 3, 3, 3, 3, 3, 3 }, { 13, 14, 13, 16, 15 }, false },
  { "Dwarf", 8, 1, { 3, 3, 3, 3, 9, 3 }, { 8, 9, 10, 13, 12 }, false },
  { "Elf", 6, 1, { 3, 9, 3, 3, 3, 3 }, { 12, 13, 13, 15, 15 }, true },
  { "Halfling", 6, 4, { 3, 3, 3, 9, 9, 3 }, { 8, 9, 10, 13, 12 }, false },
}

---@return table
local function character()
  local scores, mods = { 0, 0, 0, 0, 0, 0 }, { 0, 0, 0, 0, 0, 0 }
  for ability = 1, 6 do
    local score = random(6) + random(6) + random(6)
    scores[ability], mods[ability] = score, MODIFIER[score]
  end
  local open, count = { 0, 0, 0, 0, 0, 0, 0 }, 0
  for index = 1, 7 do
    local minimums, qualifies = CLASSES[index][4], true
    for ability = 1, 6 do
      if scores[ability] < minimums[ability] then
        qualifies = false
        break
      end
    end
    if qualifies then
      count = count + 1
      open[count] = index
    end
  end
  local class = CLASSES[open[random(count)]]
  local saves = class[5]
  return {
    scores = scores,
    mods = mods,
    class = class[1],
    hp = math.max(1, random(class[2]) + mods[5]),
    ac = 9 - mods[4],
    xp = BONUS[scores[class[3]]],
    saves = { saves[1], saves[2], saves[3], saves[4], saves[5] - mods[3] },
    alignment = ALIGNMENTS[random(3)],
    gold = (random(6) + random(6) + random(6)) * 10,
    spell = class[6] and SPELLS[random(12)] or false,
  }
end

-- Each table has a row's highest roll and then its result, for each row in turn.
local FIRST = {
  30, "Eagle-Winged Human", 36, "Bat-Winged Human", 66, "Centaur", 86, "Werewolf",
  94, "Werebear", 96, "Werelion", 98, "Wereboar", 100, "Other Were",
}
local SECOND = {
  20, "Common Troll", 44, "Common Ogre", 56, "Cave Troll", 67, "Hill Troll", 78, "Frost Giant",
  84, "Fire Giant", 90, "Hill Giant", 96, "Storm Giant", 100, "Mountain Ogre",
}
local THIRD = {
  25, "Ogre Mage", 45, "Mountain Troll", 70, "Cave Giant", 99, "Stone Giant",
  100, { 2, "Hellmarch Troll Mage", 100, "Hellmarch Troll" },
}
local RACES = {
  80, "Human", 86, "Elf", 92, "Dwarf", 95, "Hobbit", 97, "Gnome",
  100, { 65, FIRST, 95, SECOND, 100, THIRD },
}

---@param rows table
---@return string
local function search(rows)
  local roll, at = random(100), 1
  while rows[at] < roll do at = at + 2 end
  local result = rows[at + 1]
  return type(result) == "string" and result or search(result)
end

-- The same table with a slot for every roll, as someone who was tuning it would lay it out.
---@param rows table
---@return table
local function spread(rows)
  local slots = {}
  for at = 1, #rows, 2 do
    local result = type(rows[at + 1]) == "table" and spread(rows[at + 1]) or rows[at + 1]
    for roll = #slots + 1, rows[at] do slots[roll] = result end
  end
  return slots
end

local RACE_SLOTS = spread(RACES)

---@return string
local function slot()
  ---@type string|table
  local result = RACE_SLOTS
  repeat
    result = result[random(100)]
  until type(result) == "string"
  return result
end

-- The last result is kept where the compiler cannot see that nothing reads it.
local peer = {}

---@param count integer
function peer.characters(count)
  for _ = 1, count do peer.last = character() end
end

---@param count integer
function peer.races(count)
  for _ = 1, count do peer.last = search(RACES) end
end

---@param count integer
function peer.race_slots(count)
  for _ = 1, count do peer.last = slot() end
end

return peer
